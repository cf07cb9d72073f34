/** Decides whether a line only pushes a working branch, which ships nothing. In any doubt, it does not. */
import { followLinks, isFolder } from "../../support/paths.ts";
import { mayFindHome } from "../home.ts";
import { runGit } from "../pin_files/run_git.ts";
import { submodulesOf, workTreesOf } from "../pin_files/work_tree.ts";
import type { TimeLimit } from "../time_limit.ts";
import { foldersOf } from "./command_folders.ts";
import * as rules from "./guard_rules.ts";
import { plainPushesIn, type Push } from "./push_line.ts";
import { wholeWord } from "./rule_matching.ts";
import type { Script } from "./script.ts";

type Settings = Map<string, string>;

const TOPIC_BRANCH = wholeWord(`(${rules.TOPIC_PREFIXES})/.+`);
const SHIPPING_WORD = wholeWord(rules.SHIPPING_WORDS);
const PLAIN_REMOTE = /^\w[\w.-]*$/;

/** The folders that such a push may run in, or undefined for any other line. It throws if git fails. */
export async function workingBranchFolders(
  script: Script,
  starts: string[],
  timeLimit: TimeLimit,
): Promise<string[] | undefined> {
  const pushes = plainPushesIn(script);
  // Without the home, git would not show the user's own settings.
  if (!pushes || !mayFindHome()) return undefined;
  const topOf = (folder: string): string | undefined => workTreesOf(followLinks(folder))[0];
  const entered = starts.flatMap((start) => foldersOf(script, start).entered);
  if (!entered.every((folder) => folder !== undefined)) return undefined;
  const folders = [...starts, ...entered];
  const tops = new Set(folders.flatMap((folder) => topOf(folder) ?? []));
  if (tops.size === 0 || !folders.every(isFolder) || !entered.every(topOf)) return undefined;
  for (const top of tops) if (!await sendOnlyWorkingBranch(pushes, top, timeLimit)) return undefined;
  return folders.flatMap((folder) => [folder, followLinks(folder)]);
}

async function sendOnlyWorkingBranch(pushes: Push[], top: string, timeLimit: TimeLimit): Promise<boolean> {
  const [[head], entries] = await Promise.all([
    runGit(top, ["symbolic-ref", "HEAD"], { timeLimit, terminator: "\n" }),
    runGit(top, ["config", "-z", "--list"], { timeLimit }),
  ]);
  const branch = head.replace(/^refs\/heads\//, "");
  // A key's last value counts. Git gives keys in lower case, apart from the name of a branch or a remote.
  const settings = new Map(entries.map((entry) => entry.split("\n")).map(([key, value]) => [key, value]));
  const sendsBranch = ([remote = defaultRemote(settings, branch), ref = "HEAD"]: Push) =>
    PLAIN_REMOTE.test(remote) && !saysItShips(remote) && (ref === "HEAD" || ref === branch);
  return isWorkingBranch(branch) && !sendsMore(settings, top) && pushes.every(sendsBranch);
}

function defaultRemote(settings: Settings, branch: string): string {
  const remotes = [...settings.keys()].flatMap((key) => key.match(/^remote\.(.+)\.url$/)?.[1] ?? []);
  return settings.get(`branch.${branch}.pushremote`) ?? settings.get("remote.pushdefault") ??
    settings.get(`branch.${branch}.remote`) ?? (remotes.length === 1 ? remotes[0] : "origin");
}

/** Whether a push would also send tags, other branches or submodules, or give the branch another name. */
function sendsMore(settings: Settings, top: string): boolean {
  const keys = [...settings].filter(([, value]) => !/^(false|no|off|0|check)$/i.test(value)).map(([key]) =>
    key
  );
  const pushesSubmodules = keys.includes("push.recursesubmodules") || keys.includes("submodule.recurse");
  return ["upstream", "tracking", "matching"].includes(settings.get("push.default") ?? "") ||
    keys.some((key) => /^(push\.(followtags|pushoption)|remote\..*\.(push|mirror))$/.test(key)) ||
    (pushesSubmodules && submodulesOf(top).length > 0);
}

/** Long-lived branches mostly have one word. */
function isWorkingBranch(name: string): boolean {
  return TOPIC_BRANCH.test(name) || (wordsOf(name).length >= 2 && !saysItShips(name));
}

function saysItShips(name: string): boolean {
  return rules.VERSION.test(name) || wordsOf(name).some((word) => SHIPPING_WORD.test(word));
}

function wordsOf(name: string): string[] {
  return name.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}
