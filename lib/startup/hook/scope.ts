/** Decides which pins apply to an event, and reads their files. Most events need none. */
import { basename, resolve } from "node:path";
import { firstAbsentOf, followLinks, isInside, nameFrom, resolveTyped } from "../../support/paths.ts";
import { findInFolders, hasPinFileName, partialCheckout } from "../pin_files/find_in_folders.ts";
import { type LoadedFile, type LoadedPinFiles, loadPinFiles } from "../pin_files/read_from_disk.ts";
import { pinFilesAbove, workTreesOf } from "../pin_files/work_tree.ts";
import { type PlainError, toPlainError } from "../../support/errors.ts";
import { foldersOf } from "./command_folders.ts";
import { type EditTargets, targetsOf } from "./edited_paths.ts";
import type { AgentEvent } from "./event.ts";
import { changesPins, readScript, ships } from "./guard.ts";

export type Scope =
  /** Only a person may do this. `path` is the pin file of an edit. */
  | { kind: "pin change"; path?: string }
  /** The files' names start at `root`. */
  | { kind: "pins"; root: string } & LoadedPinFiles;

interface Options {
  /** The pin files on the hook's command line. */
  names: string[];
  guard?: RegExp;
  /** When the run's deadline is. */
  endsAt: number;
}

/** Undefined where no pin applies. */
export function scopeOf(event: AgentEvent, options: Options): Promise<Scope | undefined> | Scope | undefined {
  switch (event.kind) {
    case "start":
      return repositoryScope(event.folders, options);
    case "edit":
      return editScope(targetsOf(event), event.folders[0], options);
    case "command": {
      const { command, folders, toolFolder = "." } = event;
      const script = readScript(command);
      const isPinFile = (name: string) =>
        hasPinFileName(name) || options.names.some((own) => basename(own) === name);
      if (changesPins(script, isPinFile)) return { kind: "pin change" };
      if (!ships(script) && !options.guard?.test(command)) return undefined;
      const entered = folders.flatMap((folder) => foldersOf(script, resolveTyped(folder, toolFolder)))
        .map((folder) => firstAbsentOf(folder) ?? folder);
      return repositoryScope([...new Set([...folders, ...entered])], options);
    }
    case "other":
      return undefined;
  }
}

function editScope(
  { files: paths, folders }: EditTargets,
  cwd: string,
  { names }: Options,
): Scope | undefined {
  const pinFile = paths.find(hasPinFileName);
  if (pinFile) return { kind: "pin change", path: pinFile };

  const search = new Search(cwd, names);
  search.addAbove(folders);
  const { root, files, failures } = search.read();

  const known = new Set([
    ...names.map((name) => resolve(root, name)),
    ...files.map(({ realPath }) => realPath),
  ]);
  const otherPinFile = paths.find((path) => known.has(path));
  if (otherPinFile) return { kind: "pin change", path: otherPinFile };
  return unlessEmpty({
    root,
    failures,
    files: files.filter((file) => folders.some((folder) => governs(file, folder))),
  });
}

/** The pins of the whole repository of each folder. Those that govern the first folder come first, nearest first. */
async function repositoryScope(folders: string[], { names, endsAt }: Options): Promise<Scope | undefined> {
  const search = new Search(folders[0], names);
  // These count even if git fails.
  search.addAbove([followLinks(folders[0]), folders[0]]);
  await search.addRepositories(folders, AbortSignal.timeout(Math.max(0, Math.round(endsAt - Date.now()))));
  return unlessEmpty(search.read());
}

function governs({ folders }: LoadedFile, folder: string): boolean {
  return folders.some((own) => isInside(own, folder));
}

function unlessEmpty(found: LoadedPinFiles & { root: string }): Scope | undefined {
  return found.files.length + found.failures.length > 0 ? { kind: "pins", ...found } : undefined;
}

/** Collects pin files. It keeps going after a failure, which must not hide a changed pin elsewhere. */
class Search {
  #root: string;
  readonly #paths = new Set<string>();
  readonly #failures: PlainError[] = [];

  constructor(cwd: string, readonly names: string[]) {
    this.#root = followLinks(cwd);
    this.#attempt(() => this.#root = workTreesOf(this.#root)[0] ?? this.#root);
  }

  addAbove(folders: string[]): void {
    for (const folder of folders) this.#attempt(() => this.#add(pinFilesAbove(folder)));
  }

  async addRepositories(folders: string[], signal: AbortSignal): Promise<void> {
    try {
      for (const { paths, missing } of await findInFolders(folders, { isWholeRepository: true, signal })) {
        this.#add(paths);
        // What is not checked out cannot have been changed here.
        const deleted = missing.filter(({ path, state }) => state !== "sparse" && hasPinFileName(path));
        if (deleted.length > 0) this.#failures.push(toPlainError(partialCheckout(deleted, this.#root)));
      }
    } catch (error) {
      this.#failures.push(toPlainError(error));
    }
  }

  read(): LoadedPinFiles & { root: string } {
    const root = this.#root;
    const found = [...this.#paths].map((path) => isInside(root, path) ? nameFrom(root, path) : path);
    const patternHint =
      "Take the pattern out of the hook's settings: decisionscope hook finds the pin files itself";
    const { files, failures } = loadPinFiles([...found, ...this.names], {
      base: root,
      access: "read",
      patternHint,
    });
    return { root, files, failures: [...this.#failures, ...failures] };
  }

  #add(paths: string[]): void {
    for (const path of paths) this.#paths.add(path);
  }

  #attempt(step: () => unknown): void {
    try {
      step();
    } catch (error) {
      this.#failures.push(toPlainError(error));
    }
  }
}
