/** Works out which paths a command line may use. Like `named_files.ts`, it loads no third-party code. */
import { dirname } from "node:path";
import {
  type Access,
  followLinks,
  IS_WINDOWS,
  lockPathFor,
  pathFrom,
  temporaryPathFor,
  tryOrUndefined,
} from "../files/paths.ts";
import { type PinSet, readPinSet } from "../files/pin_set.ts";
import type { FileLocation } from "../files/user_file.ts";
import { readProjectPins } from "../files/work_tree.ts";
import { namedFiles } from "./named_files.ts";

export interface FileGrants {
  /** By the name on the command line. */
  locations: Map<string, FileLocation>;
  /** For a command that was given pin files or patterns. */
  pinSet?: PinSet;
  /** When the search for the files began, which is the start of the run. */
  startedAt: number;
  paths: Record<Access, string[]>;
  /** What the process was started with, before narrowing. */
  startedWith: Record<Access, "any folder" | "this folder" | "none">;
}

/** Relative names start at `folder`. */
export function fileGrants(args: string[], folder = "."): FileGrants {
  const { command, names, access, isPinSet } = namedFiles(args);
  const startedAt = Date.now();
  const pinSet = command === "hook"
    ? readProjectPins(names, folder)
    : isPinSet && names.length > 0
    ? readPinSet(names, { base: folder, access, takesPipes: access === "read" })
    : undefined;
  // Pin files that have been read need a permission only if they may be written.
  const toOpen = pinSet ? (access === "write" ? pinSet.files.map(({ name }) => name) : []) : names;
  const locations = new Map(toOpen.map((name) => {
    const path = access === "write" ? followLinks(pathFrom(folder, name)) : pathFrom(folder, name);
    return [name, { path, problem: problemWith(name, pathsOf(path, command), access) }];
  }));
  const read = [...locations.values()].flatMap(({ path, problem }) => problem ? [] : pathsOf(path, command));
  return {
    locations,
    pinSet,
    startedAt,
    paths: { read, write: access === "write" ? read : [] },
    startedWith: { read: grantedScope("read"), write: grantedScope("write") },
  };
}

/** A pin file is replaced through a temporary file. A log is written in place. */
function pathsOf(path: string, command?: string): string[] {
  if (command === "pin") return [path, temporaryPathFor(path)];
  return command === "mirror" && IS_WINDOWS ? [path, lockPathFor(path)] : [path];
}

/** For a process that was started with access to a folder: keeps the named files, and gives up the rest. */
export function narrowOwnPermissions({ paths }: FileGrants): void {
  const { permissions } = Deno;
  for (const name of ["read", "write"] as const) {
    const granted = paths[name].filter((path) => permissions.querySync({ name, path }).state === "granted");
    if (granted.length === 0) permissions.revokeSync({ name });
    // Requesting a path that is already granted records it separately, so it survives the loss of its folder.
    for (const path of granted) permissions.requestSync({ name, path });
    for (const path of new Set([".", ...granted.map((path) => dirname(path))])) {
      permissions.revokeSync({ name, path });
    }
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

function grantedScope(name: Access): FileGrants["startedWith"][Access] {
  if (Deno.permissions.querySync({ name }).state === "granted") return "any folder";
  return Deno.permissions.querySync({ name, path: "." }).state === "granted" ? "this folder" : "none";
}
