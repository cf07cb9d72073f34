/**
 * Finds what keeps a push from counting as that of a working branch, which ships nothing. Only the branch that it
 * names counts, since another command may change what is checked out before the push runs.
 */
import { followLinks } from "../../support/paths.ts";
import { defaultBranches, gitSettings, localBranches } from "../git.ts";
import { mayFindHome } from "../home.ts";
import { submodulesOf, workTreesOf } from "../pin_files/work_tree.ts";
import type { TimeLimit } from "../time_limit.ts";
import type { CommandFolders } from "./command_folders.ts";
import * as rules from "./guard_rules.ts";
import { type Push, SHELL } from "./push_line.ts";
import type { Obstacle } from "./push_obstacles.ts";
import { wholeWord } from "./rule_matching.ts";

export interface PlacedPush extends Push {
  /** Where it runs. If that is not known, the folder that the line starts in stands for it. */
  folder: string;
  isFolderKnown: boolean;
}

interface Repository {
  /** Its settings that make a push send more than the branch. */
  sendingMore: rules.PushSetting[];
  branches: Set<string>;
  /** The default branch of each remote. */
  defaults: Map<string, string | undefined>;
}

const PLAIN_OPTION = wholeWord(rules.PLAIN_PUSH_OPTIONS, "");
const OFF = wholeWord(rules.OFF_VALUES);
const TOPIC_BRANCH = wholeWord(`(${rules.TOPIC_PREFIXES})/.+`);
const SHIPPING_WORD = wholeWord(rules.SHIPPING_WORDS);
const PLAIN_REMOTE = /^\w[\w.-]*$/;
/** The start of a variable can have a colon too, in `${A:-b}` and in PowerShell. */
const REFSPEC = /^\+|\*|(?<!\$\{\w+|\$env):/i;
const CHECKED_OUT = ["HEAD", "@"];

export function placePushes(pushes: Push[], { used: [start], runsIn }: CommandFolders): PlacedPush[] {
  return pushes.map((push) => {
    const folder = runsIn.get(push.part);
    return { ...push, folder: folder ?? start, isFolderKnown: folder !== undefined };
  });
}

/** Empty if every push sends a working branch, and nothing else. */
export async function obstaclesTo(pushes: PlacedPush[], timeLimit: TimeLimit): Promise<Obstacle[]> {
  let obstacles = pushes.flatMap(obstaclesInText);
  // Without the home, git would not show the user's own settings.
  if (!mayFindHome()) return [...obstacles, { kind: "no home" }];
  try {
    for (const [folder, own] of Map.groupBy(pushes, (push) => push.folder)) {
      const repository = await readRepository(folder, own, timeLimit);
      obstacles = obstacles.concat(own.flatMap((push) => obstaclesInRepository(push, repository)));
    }
    return obstacles;
  } catch {
    return [...obstacles, { kind: "git failed" }];
  }
}

function obstaclesInText(push: PlacedPush): Obstacle[] {
  const { options, remote, refs, wrappers, redirection } = push;
  const obstacles: Obstacle[] = [];
  const add = (kind: Obstacle["kind"], name?: string) => obstacles.push({ kind, name });

  for (const option of options) if (!PLAIN_OPTION.test(option)) add("option", option);
  if (remote === undefined || isComputed(remote)) add("unnamed");
  else if (!PLAIN_REMOTE.test(remote)) add("remote address");
  else if (saysItShips(remote)) add("shipping remote", remote);
  for (const ref of refs) {
    const isRefspec = REFSPEC.test(ref);
    const destination = isRefspec ? ref.replace(/^(.*:|\+)/, "") : ref;
    if (isName(destination) && !isWorkingBranch(destination)) add("shipping branch", destination);
    else if (!isName(ref)) add(isRefspec ? "refspec" : "unnamed", ref);
  }
  if (refs.length > 1) add("several refs");
  if (refs.length === 0) add("unnamed");
  for (const name of wrappers) {
    // xargs adds names of its own.
    if (name === "xargs") add("unnamed");
    else add(SHELL.test(name) ? "shell" : "runner", name);
  }
  if (redirection) add("redirection", redirection);
  if (!push.isFolderKnown) add("unknown folder");
  return obstacles;
}

/** A folder outside git has no branch. */
async function readRepository(folder: string, pushes: Push[], timeLimit: TimeLimit): Promise<Repository> {
  const [top] = workTreesOf(followLinks(folder));
  if (top === undefined) return { sendingMore: [], branches: new Set(), defaults: new Map() };
  const remotes = pushes.map(({ remote = "" }) => remote).filter((remote) => PLAIN_REMOTE.test(remote));
  const [settings, branches, defaults] = await Promise.all([
    gitSettings(top, timeLimit),
    localBranches(top, timeLimit),
    defaultBranches(top, remotes, timeLimit),
  ]);
  return { sendingMore: settingsThatSendMore(settings, top), branches, defaults };
}

function settingsThatSendMore(settings: Map<string, string>, top: string): rules.PushSetting[] {
  return rules.SETTINGS_THAT_SEND_MORE.flatMap((setting) => {
    const { name, values, needsSubmodules } = setting;
    const keyPattern = wholeWord(name.replaceAll(".", "\\.").replace("*", ".*"));
    const counts = (value: string) => values ? wholeWord(values).test(value) : !OFF.test(value);
    const [key] = [...settings].find(([key, value]) => keyPattern.test(key) && counts(value)) ?? [];
    if (!key || (needsSubmodules && submodulesOf(top).length === 0)) return [];
    return { ...setting, name: name.includes("*") ? key : name };
  });
}

function obstaclesInRepository(
  push: PlacedPush,
  { sendingMore, branches, defaults }: Repository,
): Obstacle[] {
  const { remote = "", refs, options, isFolderKnown, redirection, followsWork } = push;
  const obstacles: Obstacle[] = [];
  for (const { name, liftedBy } of sendingMore) {
    if (!liftedBy) obstacles.push({ kind: "setting", name });
    else if (!options.includes(liftedBy)) obstacles.push({ kind: "liftable setting", name, liftedBy });
  }
  const isThisRepository = isFolderKnown && !redirection;
  for (const name of refs.filter(isName)) {
    if (name === defaults.get(remote)) obstacles.push({ kind: "default branch", name });
    if (isThisRepository && !branches.has(name)) {
      obstacles.push({ kind: followsWork ? "new branch" : "no such branch", name });
    }
  }
  return obstacles;
}

function isName(ref: string): boolean {
  return !REFSPEC.test(ref) && !isComputed(ref) && !CHECKED_OUT.includes(ref);
}

function isComputed(word: string): boolean {
  return word.includes("$");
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
