/** Looks for files without git. It is bounded, since the folder may be huge and an agent is waiting. */
import { join } from "node:path";
import { MAX_SEARCHED_FOLDERS } from "../../support/limits.ts";
import { tryOrUndefined } from "../../support/paths.ts";
import { count, oneLine } from "../../support/text.ts";
import { isTop } from "./work_tree.ts";

const NEVER_SEARCHED = [".git", "node_modules"];

/** The files in and below `root` whose names are wanted, nearest first. It follows no link to a folder. */
export function searchDisk(
  root: string,
  isWanted: (name: string) => boolean,
  { entersRepositories = false } = {},
): { paths: string[]; whyIncomplete?: string } {
  const paths = [];
  const queue = [root];
  let whyIncomplete;
  for (const [index, folder] of queue.entries()) {
    if (index === MAX_SEARCHED_FOLDERS) {
      return { paths, whyIncomplete: `it has over ${count(index, "folder")}` };
    }
    const entries = tryOrUndefined(() => [...Deno.readDirSync(folder)]);
    if (!entries && tryOrUndefined(() => Deno.statSync(folder))) {
      whyIncomplete = `${oneLine(folder)} cannot be read`;
    }
    const isRepository = entries?.some(({ name }) => name === ".git") && tryOrUndefined(() => isTop(folder));
    if (!entries || (isRepository && folder !== root && !entersRepositories)) continue;
    for (const { name, isDirectory } of entries) {
      if (!isDirectory && isWanted(name)) paths.push(join(folder, name));
      if (isDirectory && !NEVER_SEARCHED.includes(name)) queue.push(join(folder, name));
    }
  }
  return { paths, whyIncomplete };
}
