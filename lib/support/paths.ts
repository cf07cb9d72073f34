/** Paths of the user's files, and of the ones that the program keeps beside them. */
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/** Not from `Deno.build`, because Node loads this module too, on its way to refusing to run the program. */
export const IS_WINDOWS = sep === "\\";
/** A file with another name is a pin file only where a command names it. */
export const PIN_FILE_NAME = "decisions.lock";
const MAX_LINKS = 40;

export type Access = "read" | "write";

/** In any letter case, since Windows and macOS take them all for one name. */
export function hasPinFileName(path: string): boolean {
  return basename(path).toLowerCase() === PIN_FILE_NAME;
}

export function temporaryPathFor(path: string): string {
  return `${path}.decisionscope-tmp`;
}

/** Only for Windows, where a lock on the log itself would keep readers out. */
export function lockPathFor(path: string): string {
  return `${path}.decisionscope-lock`;
}

/** The path of a name that starts at `folder`. */
export function pathFrom(folder: string, name: string): string {
  return folder === "." || isAbsolute(name) ? name : join(folder, name);
}

/** The name of a path from `folder`, as reports show it on every system. */
export function nameFrom(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, "/") || ".";
}

/** The absolute form of a path that an agent wrote. On Windows, Git Bash writes C:\a as /c/a, and editors as /c:/a. */
export function resolveTyped(folder: string, path: string): string {
  return resolve(folder, IS_WINDOWS ? path.replace(/^\/([a-z]):?\//i, "$1:/") : path);
}

/** Whether the path is the folder, or below it. Both must be absolute and normalized. */
export function isInside(folder: string, path: string): boolean {
  return path.startsWith(folder) && (path === folder || folder.endsWith(sep) || path[folder.length] === sep);
}

/** An absolute folder and those above it, nearest first. */
export function ancestorsOf(folder: string): string[] {
  const folders = [folder];
  for (let above; (above = dirname(folder)) !== folder; folder = above) folders.push(above);
  return folders;
}

/** The first step of an absolute path that does not exist. A long new path then costs no more than a short one. */
export function firstAbsentOf(path: string): string | undefined {
  return ancestorsOf(path).findLast((step) => {
    try {
      Deno.lstatSync(step);
      return false;
    } catch (error) {
      // Whatever looks there next reports any other failure.
      return error instanceof Deno.errors.NotFound;
    }
  });
}

/**
 * The real path of a file or folder that need not exist yet. Deno checks an open file against that path, so a
 * permission for a link, or for a Windows short name, would not do.
 */
export function followLinks(path: string, linksLeft = MAX_LINKS): string {
  const real = tryOrUndefined(() => Deno.realPathSync(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const folder = followLinks(dirname(path), linksLeft);
  const target = linksLeft > 0 ? tryOrUndefined(() => Deno.readLinkSync(path)) : undefined;
  return target === undefined
    ? join(folder, basename(path))
    : followLinks(resolve(folder, target), linksLeft - 1);
}

/** Something that has no real path, such as a pipe, keeps the one that it was given. */
export function realPathOf(path: string): string {
  return tryOrUndefined(() => Deno.realPathSync(path)) ?? resolve(path);
}

export function isFolder(path: string): boolean {
  return tryOrUndefined(() => Deno.statSync(path).isDirectory) ?? false;
}

export function isUnderDevOrProc(path: string): boolean {
  return /^\/(dev|proc)\//.test(path);
}

/** For a look ahead. Whatever then opens the file gets the same error, and explains it. */
export function tryOrUndefined<T>(inspect: () => T): T | undefined {
  try {
    return inspect();
  } catch {
    return undefined;
  }
}
