/** The folders that a shell command may run in, or ship from. */
import { basename, dirname } from "node:path";
import { ancestorsOf, isFolder, resolveTyped, tryOrUndefined } from "../../support/paths.ts";
import { invalidArgument } from "../../support/errors.ts";
import { MAX_COMMAND_FOLDERS, MAX_PATH_CHARACTERS } from "../../support/limits.ts";
import { count } from "../../support/text.ts";
import { userHome } from "../home.ts";
import { workTreesOf } from "../pin_files/work_tree.ts";
import { ENTERING_A_FOLDER, FOLDER_OPTIONS, RETURNING_TO_A_FOLDER } from "./guard_rules.ts";
import { wholeWord } from "./rule_matching.ts";
import type { Part, Script } from "./script.ts";

const ENTERS = wholeWord(ENTERING_A_FOLDER);
const RETURNS = wholeWord(`\\)|${RETURNING_TO_A_FOLDER}`);
/** Only the shell knows what these stand for, since the hook cannot read the environment. */
const EXPANDED = /^~|[$*?]|:\/\//;
const HOME = /^(~|\$HOME|\$\{HOME\})(?=$|[\\/])/;

/** All are absolute. */
export interface CommandFolders {
  /** Where the command starts, each folder that it enters, and those of its programs and arguments. */
  used: string[];
  /** Where each guarded part runs. It is undefined unless every `cd` before it, and its own `-C`, is literal and exists. */
  runsIn: Map<Part, string | undefined>;
}

/** A folder that is not known is the best guess. */
interface Place {
  folder: string;
  isKnown: boolean;
}

/** The arguments of a part count only if it `isGuarded`. */
export function foldersOf({ parts }: Script, start: string, isGuarded = (_: Part) => false): CommandFolders {
  /** Each folder, and whether it exists. */
  const folders = new Map<string, boolean>();
  const runsIn = new Map<Part, string | undefined>();

  function visit(from: string, target: string): Place {
    const literal = literalStartOf(target);
    const folder = resolveWord(from, literal);
    return folder === undefined ? unknownFrom(from) : { folder, isKnown: add(folder) && literal === target };
  }

  /** Returns whether it exists. */
  function add(folder: string): boolean {
    if (!folders.has(folder)) folders.set(folder, isFolder(folder));
    if (folders.size <= MAX_COMMAND_FOLDERS) return folders.get(folder)!;
    throw invalidArgument(
      `The command uses more than the limit of ${count(MAX_COMMAND_FOLDERS, "folder")}`,
      "Split it into several commands",
    );
  }

  /** An earlier `cd` may have failed, or been in a branch that was not taken. */
  function enter(from: string, target: string): Place {
    const place = visit(from, target);
    if (folders.get(place.folder)) return place;
    const { folder } = visit(start, target);
    return folders.get(folder) ? unknownFrom(folder) : place;
  }

  let current: Place = { folder: start, isKnown: add(start) };
  let previous: Place | undefined;
  /** Where the end of a subshell, or `popd`, returns to. */
  const stack: Place[] = [];
  for (const part of parts) {
    const { words, leading, operands: [program = "", target = "~"] } = part;
    if (/^(\(|pushd|push-location)$/i.test(program)) stack.push(current);
    if (RETURNS.test(program)) current = moved(current, stack.pop() ?? unknownFrom(current.folder));
    if (ENTERS.test(leading[0])) {
      const next = words[1] === "-" ? previous ?? unknownFrom(start) : enter(current.folder, target);
      [previous, current] = [current, moved(current, next)];
    }

    // Each of these options starts where the one before it ended.
    let own = current;
    for (const [index, word] of words.entries()) {
      if (FOLDER_OPTIONS.includes(word)) own = moved(own, visit(own.folder, words[index + 1] ?? "."));
    }
    // A command such as `eval cd x` may enter a folder too.
    if (!part.isHarmless && words.slice(1).some((word) => ENTERS.test(word))) {
      current = unknownFrom(current.folder);
    }

    if (/[\\/]/.test(program)) visit(current.folder, dirname(program));
    if (!isGuarded(part)) continue;
    runsIn.set(part, own.isKnown ? own.folder : undefined);
    for (const path of new Set(words.slice(1))) {
      const holder = /[\\/]/.test(path) && searchableFolderOf(current.folder, path);
      if (holder) add(holder);
    }
  }
  return { used: [...folders.keys()], runsIn };
}

function unknownFrom(folder: string): Place {
  return { folder, isKnown: false };
}

/** After one step that is not known, no later one is. */
function moved(from: Place, to: Place): Place {
  return { folder: to.folder, isKnown: from.isKnown && to.isKnown };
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
