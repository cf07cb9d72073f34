/** Paths of the user's files, and of the ones that the program keeps beside them. */
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";

/** Not from `Deno.build`, because Node loads this module too, on its way to refusing to run the program. */
export const IS_WINDOWS = sep === "\\";
const MAX_LINKS = 40;

export type Access = "read" | "write";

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
 * The real path of a file that need not exist yet. Deno checks an open file against that path, so a permission for
 * a link, or for a Windows short name, would not do.
 */
export function followLinks(path: string, depth = 0): string {
  const folder = tryOrUndefined(() => Deno.realPathSync(dirname(path))) ?? dirname(path);
  const target = tryOrUndefined(() => Deno.readLinkSync(path));
  if (target === undefined || depth === MAX_LINKS) return join(folder, basename(path));
  return followLinks(resolve(folder, target), depth + 1);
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
