import { resolve } from "node:path";
import { invalidArgument, type PlainError, toPlainError } from "../../support/errors.ts";
import { followLinks, hasPinFileName, isInside, nameFrom } from "../../support/paths.ts";
import { oneLine } from "../../support/text.ts";
import { searchDisk } from "../pin_files/disk_search.ts";
import { findInFolders } from "../pin_files/find_in_folders.ts";
import { type LoadedPinFiles, loadPinFiles } from "../pin_files/read_from_disk.ts";
import { hiddenFileError, missingFileError } from "../pin_files/refusals.ts";
import { pinFilesAbove, workTreesOf } from "../pin_files/work_tree.ts";
import type { TimeLimit } from "../time_limit.ts";

/** Collects the pin files for an event. It keeps going after a failure, which must not hide a changed pin elsewhere. */
export class PinCollector {
  /** Where the files' names start: the top of the agent's work tree, or else its folder. */
  root: string;
  hasGitFailed = false;
  readonly #paths = new Set<string>();
  readonly #failures: PlainError[] = [];

  /** `names` are the pin files on the hook's command line. */
  constructor(cwd: string, readonly names: string[]) {
    this.root = followLinks(cwd);
    this.root = this.#attempt(() => workTreesOf(this.root)[0]) ?? this.root;
  }

  get namedPaths(): string[] {
    return this.names.map((name) => resolve(this.root, name));
  }

  /** Returns whether there are any. */
  addAbove(folders: string[]): boolean {
    const paths = folders.flatMap((folder) => this.#attempt(() => pinFilesAbove(folder)) ?? []);
    this.#add(paths);
    return paths.length > 0;
  }

  async addRepositories(folders: string[], timeLimit: TimeLimit): Promise<void> {
    const topOf = (folder: string) => this.#attempt(() => workTreesOf(followLinks(folder))[0]);
    for (const [top, group] of Map.groupBy(folders, topOf)) {
      if (top === undefined) this.#addOutsideGit(group);
      else await this.#addThroughGit(group, timeLimit).catch((error) => this.#addAfterGitFailed(top, error));
    }
  }

  async read(isWanted = (_path: string) => true): Promise<LoadedPinFiles> {
    const { root } = this;
    const found = [...this.#paths].map((path) => isInside(root, path) ? nameFrom(root, path) : path);
    const names = [...found, ...this.names].filter((name) => isWanted(resolve(root, name)));
    const { files, failures } = await loadPinFiles(names, {
      base: root,
      access: "read",
    });
    return { files, failures: [...this.#failures, ...failures] };
  }

  async #addThroughGit(folders: string[], timeLimit: TimeLimit): Promise<void> {
    for (const result of await findInFolders(folders, { isWholeRepository: true, timeLimit })) {
      this.#add(result.paths);
      // What is not checked out cannot have been changed here.
      const deleted = result.missing.filter(({ path, state }) => state !== "sparse" && hasPinFileName(path));
      const refusal = deleted.length > 0
        ? missingFileError(deleted, this.root)
        : hiddenFileError(result.hiddenFromCi, this.root, this.namedPaths);
      if (refusal) this.#fail(refusal);
    }
  }

  /** Where nothing is pinned, it does not matter that git cannot run. */
  #addAfterGitFailed(top: string, error: unknown): void {
    this.hasGitFailed = true;
    const { paths, whyIncomplete } = searchDisk(top, hasPinFileName);
    this.#add(paths);
    if (this.addAbove([top]) || paths.length > 0 || whyIncomplete) this.#fail(error);
  }

  /** A folder with no pin file in or above it may be someone's home, where a download must block nothing. */
  #addOutsideGit(folders: string[]): void {
    const outermost = folders.filter((folder) => this.addAbove([followLinks(folder), folder]))
      .filter((folder, _, pinned) => !pinned.some((other) => other !== folder && isInside(other, folder)));
    for (const folder of outermost) {
      const { paths, whyIncomplete } = searchDisk(followLinks(folder), hasPinFileName);
      this.#add(paths);
      if (!whyIncomplete) continue;
      const problem = `it is not a git work tree, and ${whyIncomplete}`;
      this.#fail(
        invalidArgument(
          `Cannot find the pin files in ${oneLine(folder)}: ${problem}`,
          "Run git init there, or use a git checkout",
        ),
      );
    }
  }

  #add(paths: string[]): void {
    for (const path of paths) this.#paths.add(path);
  }

  #fail(error: unknown): void {
    this.#failures.push(toPlainError(error));
  }

  #attempt<T>(step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      this.#fail(error);
    }
  }
}
