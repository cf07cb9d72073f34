/** Where git work trees begin, and which pin files are above a folder. It looks only at the disk, and needs no git. */
import { dirname, join, relative, resolve } from "node:path";
import { isPermissionError, notAllowed } from "../../support/errors.ts";
import { oneLine } from "../../support/text.ts";
import { explainFileError } from "../../support/file_errors.ts";
import { ancestorsOf, isFolder, PIN_FILE_NAME } from "../../support/paths.ts";

export const SUBMODULES_FILE = ".gitmodules";
/** Git quotes a value that has a comment character in it. */
const SUBMODULE_PATH = /^[ \t]*path[ \t]*=[ \t]*(?:"(.*)"|([^#;\r\n]+))/gim;

/** The top of the folder's work tree, then that of each superproject. Empty outside a work tree. */
export function workTreesOf(folder: string): string[] {
  const top = ancestorsOf(folder).find(isTop);
  if (top === undefined) return [];
  const superproject = superprojectOf(top);
  return superproject ? [top, ...workTreesOf(superproject)] : [top];
}

/** Those in the folder and above it, nearest first: up to the outermost top, or outside a work tree, all the way. */
export function pinFilesAbove(folder: string): string[] {
  const folders = ancestorsOf(folder);
  const top = workTreesOf(folder).at(-1);
  return folders.slice(0, top === undefined ? undefined : folders.indexOf(top) + 1)
    .map((above) => join(above, PIN_FILE_NAME)).filter(entryAt);
}

/** Their absolute paths, whether or not they are checked out. */
export function submodulesOf(top: string): string[] {
  const path = join(top, SUBMODULES_FILE);
  // Claude Code's sandbox puts an unreadable device there.
  const text = inspect(path, Deno.statSync)?.isFile ? inspect(path, Deno.readTextFileSync) ?? "" : "";
  return Array.from(text.matchAll(SUBMODULE_PATH), ([, quoted, bare]) => resolve(top, quoted ?? bare.trim()));
}

/** Undefined only if nothing is there. A broken link is something. */
export function entryAt(path: string): Deno.FileInfo | undefined {
  return inspect(path, Deno.lstatSync);
}

export function isTop(folder: string): boolean {
  const git = join(folder, ".git");
  const entry = inspect(git, Deno.statSync);
  // In a linked work tree or a submodule it is a file.
  return entry !== undefined && (entry.isFile || entryAt(join(git, "HEAD")) !== undefined);
}

function superprojectOf(top: string): string | undefined {
  try {
    const outer = ancestorsOf(dirname(top)).find(isTop);
    return outer && submodulesOf(outer).some((path) => relative(path, top) === "") ? outer : undefined;
  } catch (error) {
    // An ordinary clone must work where the folders above it may not be read.
    if (isFolder(join(top, ".git"))) return undefined;
    throw error;
  }
}

/** A failure to look is an error, because a pin file may be there. */
function inspect<T>(path: string, look: (path: string) => T): T | undefined {
  try {
    return look(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || Object(error).code === "ENOTDIR") return undefined;
    if (!isPermissionError(error)) {
      throw explainFileError(error, "read", { path, label: oneLine(path), access: "read" });
    }
    throw notAllowed(
      `looking for pin files in ${oneLine(dirname(path))}`,
      "Give the deno command --allow-read=/ (on Windows, --allow-read with no folder), or use the npm package",
    );
  }
}
