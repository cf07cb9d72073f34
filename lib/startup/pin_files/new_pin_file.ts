import { basename, dirname, resolve } from "node:path";
import type { DecisionscopeError } from "../../support/errors.ts";
import { followLinks, PIN_FILE_NAME, realPathOf } from "../../support/paths.ts";
import type { TimeLimit } from "../time_limit.ts";
import { listPinFiles, lockFileRules } from "./git.ts";
import { hiddenFileError } from "./refusals.ts";
import { entryAt, workTreesOf } from "./work_tree.ts";

/** Why a pin file of this name, which starts at `folder`, must not be created. */
export async function refusalToCreate(
  name: string,
  folder: string,
  timeLimit: TimeLimit,
): Promise<DecisionscopeError | undefined> {
  try {
    const path = followLinks(resolve(folder, name));
    const [top] = workTreesOf(dirname(path));
    if (top === undefined || basename(path) !== PIN_FILE_NAME || entryAt(path)) return undefined;
    const rule = (await lockFileRules(top, [path], timeLimit)).get(path);
    if (!rule || (await listPinFiles(top, [], timeLimit)).some((tracked) => tracked.path === path)) {
      return undefined;
    }
    return hiddenFileError([{ path, state: "untracked", rule }], realPathOf(folder), []);
  } catch {
    // Saving a pin needs no git, and a later search for pin files refuses this one.
    return undefined;
  }
}
