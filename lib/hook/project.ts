/** The pin files that a hook was given. Each governs its own folder, and everything below it. */
import { isAbsolute, relative, sep } from "node:path";
import type { PinFile } from "../pins/pin_file.ts";

/** Its paths are all absolute. */
export interface Project {
  root: string;
  sources: PinSource[];
  /** Also for a file that does not exist yet. */
  isPinFile(path: string): boolean;
}

/** A pin file, or a name that should have led to one. */
export interface PinSource {
  /** One for each name of the file. Undefined if it might govern any. */
  folders?: string[];
  /** Throws if the file is missing or malformed. */
  read(): Promise<PinFile>;
}

export function governs({ folders }: PinSource, path: string): boolean {
  return folders?.some((folder) => isInside(folder, path)) ?? true;
}

/** Its folders in the project, as a model would name them. */
export function folderNames({ folders = [] }: PinSource, root: string): string[] {
  const inside = folders.filter((folder) => isInside(root, folder));
  const names = (inside.length > 0 ? inside : folders).map((folder) => relative(root, folder) || ".");
  return [...new Set(names)].map((name) => name.replaceAll(sep, "/"));
}

function isInside(folder: string, path: string): boolean {
  const rest = relative(folder, path);
  return !isAbsolute(rest) && rest.split(sep)[0] !== "..";
}
