/** Every file that an edit may mean. */
import { basename, isAbsolute, join, normalize } from "node:path";
import { followLinks, resolveTyped, tryOrUndefined } from "../files/paths.ts";
import { CORRECTING_TOOLS, SEARCHING_TOOL } from "./hosts.ts";

/** Gemini CLI searches the nearest 50 folders. This goes much further, since it does not know which are ignored. */
const MAX_SEARCHED_FOLDERS = 5000;
const NEVER_SEARCHED = [".git", "node_modules"];

/** They are absolute: each path as the agent wrote it, and its real path. */
export function pathsMeantBy(
  { tool, paths, folders }: { tool: string; paths: string[]; folders: string[] },
): string[] {
  const names = CORRECTING_TOOLS.includes(tool)
    ? paths.flatMap((path) => [path, path.replace(/^@[\\/]*/, "")])
    : paths;
  const meant = folders.flatMap((folder) =>
    [...new Set(names)].flatMap((name) => {
      const path = resolveTyped(folder, name);
      const isSearched = tool === SEARCHING_TOOL && !isAbsolute(name) &&
        !tryOrUndefined(() => Deno.statSync(path));
      return isSearched ? [path, ...filesEndingIn(normalize(name), folder)] : path;
    })
  );
  return [...new Set([...meant, ...meant.map((path) => followLinks(path))])];
}

function filesEndingIn(ending: string, project: string): string[] {
  const found = [];
  const queue = [project];
  for (const folder of queue) {
    for (const { name, isDirectory } of tryOrUndefined(() => [...Deno.readDirSync(folder)]) ?? []) {
      const path = join(folder, name);
      if (name === basename(ending) && path.endsWith(ending)) found.push(path);
      if (isDirectory && !NEVER_SEARCHED.includes(name) && queue.length < MAX_SEARCHED_FOLDERS) {
        queue.push(path);
      }
    }
  }
  return found;
}
