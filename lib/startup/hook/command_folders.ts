/** The folders that a shell command may run in, or ship from. */
import { basename, dirname } from "node:path";
import { ancestorsOf, isFolder, resolveTyped, tryOrUndefined } from "../../support/paths.ts";
import { invalidArgument } from "../../support/errors.ts";
import { MAX_COMMAND_FOLDERS, MAX_PATH_CHARACTERS } from "../../support/limits.ts";
import { count } from "../../support/text.ts";
import { userHome } from "../home.ts";
import { workTreesOf } from "../pin_files/work_tree.ts";
import { ENTERING_A_FOLDER, FOLDER_OPTIONS } from "./guard_rules.ts";
import { wholeWord } from "./rule_matching.ts";
import type { Part, Script } from "./script.ts";

export const ENTERS = wholeWord(ENTERING_A_FOLDER);
/** Only the shell knows what these stand for, since the hook cannot read the environment. */
const EXPANDED = /^~|[$*?]|:\/\//;
const HOME = /^(~|\$HOME|\$\{HOME\})(?=$|[\\/])/;

/** All are absolute. */
export interface CommandFolders {
  /** Where the command starts, each folder that it enters, and those of its programs and arguments. */
  used: string[];
  /** The targets of `cd`, `-C` and the like. One that only the shell can tell is undefined. */
  entered: (string | undefined)[];
}

/** The arguments of a part count only if it `isGuarded`. */
export function foldersOf({ parts }: Script, start: string, isGuarded = (_: Part) => false): CommandFolders {
  /** Each folder, and whether it exists. */
  const folders = new Map([[start, true]]);
  const entered = new Set<string | undefined>();

  /** With no target, only the shell knows where it goes. */
  function visit(from: string, target?: string): string {
    const folder = target === undefined ? undefined : resolveWord(from, literalStartOf(target));
    entered.add(target && literalStartOf(target) === target ? folder : undefined);
    return folder === undefined ? from : add(folder);
  }

  function add(folder: string): string {
    if (!folders.has(folder)) folders.set(folder, Boolean(tryOrUndefined(() => Deno.statSync(folder))));
    if (folders.size <= MAX_COMMAND_FOLDERS) return folder;
    throw invalidArgument(
      `The command uses more than the limit of ${count(MAX_COMMAND_FOLDERS, "folder")}`,
      "Split it into several commands",
    );
  }

  /** An earlier `cd` may have failed, or been in a branch that was not taken. */
  function enter(from: string, target: string | undefined): string {
    const folder = visit(from, target);
    if (folders.get(folder)) return folder;
    const fromStart = visit(start, target);
    return folders.get(fromStart) ? fromStart : folder;
  }

  let current = start;
  let previous: string | undefined;
  /** Where the end of a subshell, or `popd`, returns to. */
  const stack: string[] = [];
  for (const part of parts) {
    const { words, leading, operands: [program = "", target] } = part;
    if (/^(\(|pushd|push-location)$/i.test(program)) stack.push(current);
    if (/^(\)|popd|pop-location)$/i.test(program)) current = stack.pop() ?? visit(current);
    if (ENTERS.test(leading[0])) {
      [previous, current] = [
        current,
        words[1] === "-" ? previous ?? visit(start) : enter(current, target ?? "~"),
      ];
    }

    // Each of these options starts where the one before it ended.
    let folder = current;
    for (const [index, word] of words.entries()) {
      if (FOLDER_OPTIONS.includes(word)) folder = visit(folder, words[index + 1]);
    }
    const programFolder = /[\\/]/.test(program) && resolveWord(current, literalStartOf(dirname(program)));
    if (programFolder) add(programFolder);
    for (const path of isGuarded(part) ? new Set(words.slice(1)) : []) {
      const holder = /[\\/]/.test(path) && searchableFolderOf(current, path);
      if (holder) add(holder);
    }
  }
  return { used: [...folders.keys()], entered: [...entered] };
}

/** Whether the path could be a folder, if it starts at any of `folders`. */
export function mayBeFolder(path: string, folders: string[]): boolean {
  return /[\\/]$/.test(path) || EXPANDED.test(basename(path)) ||
    folders.flatMap((folder) => resolveWord(folder, path) ?? []).some(isFolder);
}

/** Many arguments with a slash are not paths, such as a branch or an image, and must not cause a failure. */
function searchableFolderOf(from: string, path: string): string | undefined {
  const resolved = resolveWord(from, literalStartOf(path));
  const folder = resolved && ancestorsOf(resolved).find(isFolder);
  return folder && tryOrUndefined(() => workTreesOf(folder)) && folder;
}

/** The folders at the start of a path, up to its first wildcard or variable. */
function literalStartOf(path: string): string {
  const steps = path.split(/(?<=[\\/])/);
  const expanded = steps.findIndex((step) => /[$*?]/.test(step.replace(HOME, "")));
  return expanded < 0 ? path : steps.slice(0, expanded).join("");
}

/** Undefined if only the shell can tell where the word leads. */
function resolveWord(from: string, word: string): string | undefined {
  const [start, rest] = HOME.test(word) ? [userHome(), word.replace(HOME, ".")] : [from, word];
  if (start === undefined || EXPANDED.test(rest)) return undefined;
  const path = resolveTyped(start, rest);
  return path.length > MAX_PATH_CHARACTERS ? undefined : path;
}
