import { basename, dirname, resolve } from "node:path";
import { type PlainError, toPlainError } from "../../support/errors.ts";
import { followLinks, PIN_FILE_NAME, realPathOf } from "../../support/paths.ts";
import type { TimeLimit } from "../time_limit.ts";
import { ignoreRules, isForAllLockFiles, isTracked } from "../git.ts";
import { hiddenFileError, ignoredFileMessage } from "./refusals.ts";
import { entryAt, workTreesOf } from "./work_tree.ts";

/** Why a file must not be created, or else what its creator should know. */
export interface NewFileCheck {
  refusal?: PlainError;
  warning?: string;
}

/** Whether git would ignore a new pin file of this name, which starts at `folder`. */
export async function checkNewPinFile(
  name: string,
  folder: string,
  timeLimit: TimeLimit,
): Promise<NewFileCheck> {
  try {
    const path = followLinks(resolve(folder, name));
    const [top] = workTreesOf(dirname(path));
    if (top === undefined || entryAt(path)) return {};
    const rule = (await ignoreRules(top, [path], timeLimit)).get(path);
    if (!rule || await isTracked(top, path, timeLimit)) return {};
    return basename(path) === PIN_FILE_NAME && isForAllLockFiles(rule)
      ? {
        refusal: toPlainError(hiddenFileError([{ path, state: "untracked", rule }], realPathOf(folder), [])),
      }
      : { warning: `${ignoredFileMessage("this file", rule)}. Add it with git add --force` };
  } catch {
    // Saving a pin needs no git, and a later search for pin files refuses one that a rule for lock files hides.
    return {};
  }
}
