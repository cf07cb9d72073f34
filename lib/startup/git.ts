/** All that git is asked: which pin files a work tree has, which of them it ignores, and what a push would send. */
import { basename, join } from "node:path";
import { ancestorsOf, hasPinFileName, isInside, nameFrom, PIN_FILE_NAME } from "../support/paths.ts";
import type { TimeLimit } from "./time_limit.ts";
import { runGit } from "./run_git.ts";
import { SUBMODULES_FILE } from "./pin_files/work_tree.ts";

export interface ListedFile {
  /** Absolute. */
  path: string;
  /** A `sparse` file is tracked, but git was told not to check it out. */
  state: "tracked" | "sparse" | "untracked";
}

export interface IgnoreRule {
  pattern: string;
  /** Relative to the top of the work tree, unless it is the user's own. */
  file: string;
  line: string;
}

const IN_ANY_CASE = PIN_FILE_NAME.replace(/\w/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

/**
 * Every tracked pin file, any tracked list of submodules, and the new pin files in, above and below `folders`. The
 * name of a pin file may be in any letter case. An ignore rule counts only if it hides the file's folder.
 */
export async function listPinFiles(
  top: string,
  folders: string[],
  timeLimit: TimeLimit,
): Promise<ListedFile[]> {
  function pathspec(folder: string, wildcard = ""): string {
    const name = folder === top ? "" : `${nameFrom(top, folder).replace(/[*?[]|\\/g, literal)}/`;
    return `:(glob,icase)${name}${wildcard}${PIN_FILE_NAME}`;
  }
  const above = [...new Set(folders.flatMap((folder) => ancestorsOf(folder).slice(1)))].filter((folder) =>
    isInside(top, folder)
  );
  // Only this listing walks the disk, so it keeps to the folders: the work tree may be someone's whole home.
  const nearby = [
    ...above.map((folder) => pathspec(folder)),
    ...folders.map((folder) => pathspec(folder, "**/")),
  ];
  const others = [
    "ls-files",
    "-z",
    "--others",
    "--exclude-standard",
    "-x",
    `!${IN_ANY_CASE}`,
    "--",
    ...nearby,
  ];
  const [tracked, onDisk] = await Promise.all([
    runGit(top, ["ls-files", "-z", "-t", "--cached", "--", pathspec(top, "**/"), SUBMODULES_FILE], {
      timeLimit,
    }),
    runGit(top, others, { timeLimit, withoutIndex: true }),
  ]);

  const states = new Map<string, ListedFile["state"]>(onDisk.map((name) => [name, "untracked"]));
  for (const entry of tracked) states.set(entry.slice(2), entry[0] === "S" ? "sparse" : "tracked");
  return [...states]
    .filter(([name]) => !name.endsWith("/") && (hasPinFileName(name) || basename(name) === SUBMODULES_FILE))
    .map(([name, state]) => ({ path: join(top, name), state }));
}

export async function isTracked(top: string, path: string, timeLimit: TimeLimit): Promise<boolean> {
  const names = await runGit(top, ["ls-files", "-z", "--", `:(literal)${nameFrom(top, path)}`], {
    timeLimit,
  });
  return names.length > 0;
}

/** The rule that ignores each of the absolute paths, where there is one. */
export async function ignoreRules(
  top: string,
  paths: string[],
  timeLimit: TimeLimit,
): Promise<Map<string, IgnoreRule>> {
  const rules = new Map<string, IgnoreRule>();
  if (paths.length === 0) return rules;
  // With -n every path gets a row, so an empty output is never a result.
  const fields = await runGit(top, ["check-ignore", "-v", "-n", "-z", "--no-index", "--stdin"], {
    timeLimit,
    input: paths.map((path) => `./${nameFrom(top, path)}\0`).join(""),
    withoutIndex: true,
    isNo: (stdout) => stdout.endsWith("\0"),
  });
  while (fields.length > 0) {
    const [file, line, pattern, name] = fields.splice(0, 4);
    if (pattern && !pattern.startsWith("!")) rules.set(join(top, name), { pattern, file, line });
  }
  return rules;
}

/** Such a rule hides a pin file by accident. Any other is a choice. */
export function isForAllLockFiles(rule: IgnoreRule | undefined): boolean {
  return /\*\.?lock$/.test(rule?.pattern ?? "");
}

/** The last value of each key. Git gives keys in lower case, apart from the name of a branch or a remote. */
export async function gitSettings(top: string, timeLimit: TimeLimit): Promise<Map<string, string>> {
  const entries = await runGit(top, ["config", "-z", "--list"], { timeLimit });
  return new Map(entries.map((entry) => entry.split("\n")).map(([key, value = "true"]) => [key, value]));
}

/** A symbolic ref is left out, since git would push the branch that it points to. */
export async function localBranches(top: string, timeLimit: TimeLimit): Promise<Set<string>> {
  const rows = await runGit(top, ["for-each-ref", "--format=%(refname) %(symref)", "refs/heads"], {
    timeLimit,
    terminator: "\n",
  });
  return new Set(rows.flatMap((row) => row.match(/^refs\/heads\/([^ ]+) $/)?.[1] ?? []));
}

/** By the remote's name. The repository may not know it, as when the remote was added by hand. */
export async function defaultBranches(
  top: string,
  remotes: string[],
  timeLimit: TimeLimit,
): Promise<Map<string, string | undefined>> {
  const branches = new Map<string, string | undefined>();
  for (const remote of new Set(remotes)) {
    const prefix = `refs/remotes/${remote}/`;
    const [target] = await runGit(top, ["symbolic-ref", "--quiet", `${prefix}HEAD`], {
      timeLimit,
      terminator: "\n",
      isNo: (stdout) => stdout === "",
    });
    branches.set(remote, target?.replace(prefix, ""));
  }
  return branches;
}

/** Brackets also work on Windows, where git takes a backslash for a separator. */
function literal(wildcard: string): string {
  return wildcard === "\\" ? "\\\\" : `[${wildcard}]`;
}
