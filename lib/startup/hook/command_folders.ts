/** The folders that a shell command may run in. */
import { dirname } from "node:path";
import { resolveTyped, tryOrUndefined } from "../../support/paths.ts";
import { invalidArgument } from "../../support/errors.ts";
import { MAX_COMMAND_FOLDERS, MAX_PATH_CHARACTERS } from "../../support/limits.ts";
import { count } from "../../support/text.ts";
import { type Script, shippingWords, wholeWord } from "./guard.ts";
import { ENTERING_A_FOLDER, FOLDER_OPTIONS } from "./guard_rules.ts";

const ENTERS = wholeWord(ENTERING_A_FOLDER);
/** Only the shell knows what these stand for, since the hook cannot read the environment. */
const EXPANDED = /^~|[$*?]|:\/\//;

/** They are absolute, and include `start`. */
export function foldersOf({ parts }: Script, start: string): string[] {
  /** Whether each exists. */
  const folders = new Map([[start, true]]);
  function visit(from: string, target: string | undefined): string {
    if (target === undefined || EXPANDED.test(target)) return from;
    const folder = resolveTyped(from, target);
    if (folder.length > MAX_PATH_CHARACTERS) return from;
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
  let previous = start;
  /** Where the end of a subshell, or `popd`, returns to. */
  const stack: string[] = [];
  for (const part of parts) {
    const { words, operands: [program = "", target] } = part;
    if (/^(\(|pushd|push-location)$/i.test(program)) stack.push(current);
    if (/^(\)|popd|pop-location)$/i.test(program)) current = stack.pop() ?? current;
    if (ENTERS.test(program)) {
      [previous, current] = [current, words[1] === "-" ? previous : enter(current, target)];
    }

    // Each of these options starts where the one before it ended.
    let folder = current;
    for (const [index, word] of words.entries()) {
      if (FOLDER_OPTIONS.includes(word)) folder = visit(folder, words[index + 1]);
    }
    for (const path of [program, ...shippingWords(part)]) {
      if (/[\\/]/.test(path)) visit(current, dirname(path));
    }
  }
  return [...folders.keys()];
}
