/** Paths of the user's files, and of the ones that the program keeps beside them. */
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";

/** Not from `Deno.build`, because Node loads this module too, on its way to refusing to run the program. */
export const IS_WINDOWS = sep === "\\";
const MAX_LINKS = 40;

export function temporaryPathFor(path: string): string {
  return `${path}.decisionscope-tmp`;
}

/** Only for Windows, where a lock on the log itself would keep readers out. */
export function lockPathFor(path: string): string {
  return `${path}.decisionscope-lock`;
}

export function isOwnFile(name: string): boolean {
  return name.endsWith(temporaryPathFor("")) || name.endsWith(lockPathFor(""));
}

/** The path of a name that starts at `folder`. */
export function pathFrom(folder: string, name: string): string {
  return folder === "." || isAbsolute(name) ? name : join(folder, name);
}

/**
 * The file that a path leads to, which need not exist yet. A path with no link in it stays as it is: on Windows its
 * real path may spell out a short name or a mapped drive's share, which a permission for the folder does not cover.
 */
export function followLinks(path: string, depth = 0): string {
  if (!hasLink(path)) return path;
  const folder = realPathOf(dirname(path));
  const target = linkTargetOf(path);
  if (target === undefined || depth === MAX_LINKS) return join(folder, basename(path));
  return followLinks(resolve(folder, target), depth + 1);
}

function hasLink(path: string): boolean {
  return dirname(path) !== path && (linkTargetOf(path) !== undefined || hasLink(dirname(path)));
}

function linkTargetOf(path: string): string | undefined {
  return tryOrUndefined(() => Deno.readLinkSync(path));
}

/** Something that has no real path, such as a pipe, keeps the one that it was given. */
export function realPathOf(path: string): string {
  return tryOrUndefined(() => Deno.realPathSync(path)) ?? resolve(path);
}

/** For a look ahead. Whatever then opens the file gets the same error, and explains it. */
export function tryOrUndefined<T>(inspect: () => T): T | undefined {
  try {
    return inspect();
  } catch {
    return undefined;
  }
}
