/** Works out which paths a command line may use. Like `named_files.ts`, it loads no third-party code. */
import { basename, dirname, join, resolve } from "node:path";
import { type Access, namedFiles } from "./named_files.ts";

const MAX_LINKS = 40;

/** Where a named file is. After permissions are narrowed, the program can no longer find this out. */
export interface FileLocation {
  path: string;
  /** Why the file gets no permission. It completes the sentence "Cannot use FILE: …". */
  problem?: string;
}

export interface FileGrants {
  /** By the name on the command line. */
  locations: Map<string, FileLocation>;
  paths: Record<Access, string[]>;
  /** What the process was started with, before narrowing. */
  startedWith: Record<Access, "any folder" | "this folder" | "none">;
}

export function temporaryPathFor(path: string): string {
  return `${path}.decisionscope-tmp`;
}

export function fileGrants(args: string[]): FileGrants {
  const { command, names, access } = namedFiles(args);
  // A pin file is replaced through a temporary file. A log is written in place.
  const pathsOf = (path: string) => command === "pin" ? [path, temporaryPathFor(path)] : [path];
  const locations = new Map(names.map((name) => {
    const path = access === "write" ? followLinks(name) : name;
    return [name, { path, problem: problemWith(name, pathsOf(path), access) }];
  }));
  const read = [...locations.values()].flatMap(({ path, problem }) => problem ? [] : pathsOf(path));
  return {
    locations,
    paths: { read, write: access === "write" ? read : [] },
    startedWith: { read: grantedScope("read"), write: grantedScope("write") },
  };
}

/** For a process that was started with access to a folder: keeps the named files, and gives up the rest. */
export function narrowOwnPermissions({ paths }: FileGrants): void {
  const { permissions } = Deno;
  for (const name of ["read", "write"] as const) {
    const granted = paths[name].filter((path) => permissions.querySync({ name, path }).state === "granted");
    if (granted.length === 0) permissions.revokeSync({ name });
    // Requesting a path that is already granted records it separately, so it survives the loss of its folder.
    for (const path of granted) permissions.requestSync({ name, path });
    for (const path of [".", ...granted.map((path) => dirname(path))]) permissions.revokeSync({ name, path });
  }
}

/** A permission for a folder would cover everything in it. A pipe can be read, but not replaced. */
function problemWith(name: string, [path, temporaryPath]: string[], access: Access): string | undefined {
  const info = tryOrUndefined(() => Deno.statSync(path));
  if (/[\\/]$/.test(name) || info?.isDirectory) return "it is a folder";
  if (info && !info.isFile && access === "write") return "it is not a regular file";
  const temporary = temporaryPath && tryOrUndefined(() => Deno.lstatSync(temporaryPath));
  return temporary && !temporary.isFile ? `${temporaryPath} exists, and is not a regular file` : undefined;
}

/** Unlike `realPath`, this also works if the file, or a link's target, does not exist yet. */
function followLinks(path: string, depth = 0): string {
  const folder = tryOrUndefined(() => Deno.realPathSync(dirname(path))) ?? dirname(path);
  const target = tryOrUndefined(() => Deno.readLinkSync(path));
  if (target === undefined || depth === MAX_LINKS) return join(folder, basename(path));
  return followLinks(resolve(folder, target), depth + 1);
}

function grantedScope(name: Access): FileGrants["startedWith"][Access] {
  if (Deno.permissions.querySync({ name }).state === "granted") return "any folder";
  return Deno.permissions.querySync({ name, path: "." }).state === "granted" ? "this folder" : "none";
}

/** The command reports the same error, with a hint, when it opens the file. */
function tryOrUndefined<T>(inspect: () => T): T | undefined {
  try {
    return inspect();
  } catch {
    return undefined;
  }
}
