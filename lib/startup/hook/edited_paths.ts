/** Every file that an edit may mean, and the folders that it is in. */
import { basename, dirname, isAbsolute, join, normalize } from "node:path";
import { firstAbsentOf, followLinks, resolveTyped, tryOrUndefined } from "../../support/paths.ts";
import { searchDisk } from "../pin_files/disk_search.ts";
import { CORRECTING_TOOLS, SEARCHING_TOOL } from "./hosts.ts";

interface Edit {
  tool: string;
  paths: string[];
  /** Where relative paths start. */
  folders: string[];
}

/** All are absolute, and each is there as the agent wrote it and as a real path. */
export interface EditTargets {
  files: string[];
  /** For each file, the nearest folder that exists. No pin file can be further down. */
  folders: string[];
}

export function targetsOf(edit: Edit): EditTargets {
  const [files, folders] = [new Set<string>(), new Set<string>()];
  for (const path of pathsMeantBy(edit)) {
    const absent = firstAbsentOf(path);
    const existing = absent ? dirname(absent) : path;
    const newPart = path.slice(existing.length);
    for (const form of [existing, followLinks(existing)]) {
      files.add(join(form, newPart));
      folders.add(newPart ? form : dirname(form));
    }
  }
  return { files: [...files], folders: [...folders] };
}

function pathsMeantBy({ tool, paths, folders }: Edit): string[] {
  const corrected = CORRECTING_TOOLS.includes(tool) ? paths.map((path) => path.replace(/^@[\\/]*/, "")) : [];
  return folders.flatMap((folder) =>
    [...new Set([...paths, ...corrected])].flatMap((name) => {
      const path = resolveTyped(folder, name);
      const isSearched = tool === SEARCHING_TOOL && !isAbsolute(name) &&
        !tryOrUndefined(() => Deno.statSync(path));
      return isSearched ? [path, ...filesEndingIn(normalize(name), folder)] : path;
    })
  );
}

/** Gemini CLI searches the nearest 50 folders. This goes much further, since it does not know which are ignored. */
function filesEndingIn(ending: string, project: string): string[] {
  const { paths } = searchDisk(project, (name) => name === basename(ending), { entersRepositories: true });
  return paths.filter((path) => path.endsWith(ending));
}
