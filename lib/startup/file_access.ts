/** Works out which paths a run may use, and gives up the rest. */
import { dirname } from "node:path";
import { type Access, followLinks, pathFrom, tryOrUndefined } from "../support/paths.ts";
import { whyNotRegularFile } from "../support/file_errors.ts";
import { mayFindHome } from "./home.ts";
import type { FileNeeds } from "./needs.ts";

/** Where a named file is. After permissions are narrowed, the program can no longer find this out. */
export interface FileLocation {
  path: string;
  /** Why the file gets no permission. It completes the sentence "Cannot use FILE: …". */
  problem?: string;
}

export interface FileAccess {
  /** By the file's name. */
  locations: Map<string, FileLocation>;
  paths: Record<Access, string[]>;
  /** What the process was started with, before narrowing. */
  startedWith: Record<Access, "any folder" | "this folder" | "none"> & { git: boolean; home: boolean };
}

/** Relative names start at `folder`. */
export function planFileAccess(names: string[], needs: FileNeeds | undefined, folder: string): FileAccess {
  const { access = "read", companion } = needs ?? {};
  const pathsOf = (path: string) => companion ? [path, companion(path)] : [path];
  const locations = new Map(names.map((name) => {
    const path = access === "write" ? followLinks(pathFrom(folder, name)) : pathFrom(folder, name);
    return [name, { path, problem: problemWith(name, pathsOf(path), access) }];
  }));
  const read = [...locations.values()].flatMap(({ path, problem }) => problem ? [] : pathsOf(path));
  return {
    locations,
    paths: { read, write: access === "write" ? read : [] },
    startedWith: {
      read: grantedScope("read"),
      write: grantedScope("write"),
      // Deno grants nothing for a program that it cannot find.
      git: Deno.permissions.querySync({ name: "run", command: "git" }).state === "granted",
      home: mayFindHome(),
    },
  };
}

/** For a process that was started with access to a folder: keeps the named files, and gives up the rest. */
export function narrowOwnPermissions({ paths }: FileAccess): void {
  const { permissions } = Deno;
  dropGitAndHome();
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

export function dropGitAndHome(): void {
  for (const name of ["run", "sys"] as const) Deno.permissions.revokeSync({ name });
}

/** A permission for a folder would cover everything in it. A pipe can be read, but not replaced. */
function problemWith(name: string, [path, temporaryPath]: string[], access: Access): string | undefined {
  if (/[\\/]$/.test(name)) return "it is a folder";
  const temporary = temporaryPath && tryOrUndefined(() => Deno.lstatSync(temporaryPath));
  if (temporary && whyNotRegularFile(temporary)) return `${temporaryPath} exists, and is not a regular file`;
  return tryOrUndefined(() => whyNotRegularFile(Deno.statSync(path), { mayBePipe: access === "read" }));
}

function grantedScope(name: Access): FileAccess["startedWith"][Access] {
  const isGranted = (path?: string) => Deno.permissions.querySync({ name, path }).state === "granted";
  if (isGranted() || isGranted("/")) return "any folder";
  return isGranted(".") ? "this folder" : "none";
}
