/** Finds the pin files that govern anything in some folders: those above, on the disk, and those below, through git. */
import { basename, dirname } from "node:path";
import { followLinks, hasPinFileName, isInside, PIN_FILE_NAME, realPathOf } from "../../support/paths.ts";
import type { TimeLimit } from "../time_limit.ts";
import { type IgnoreRule, ignoreRules, isForAllLockFiles, type ListedFile, listPinFiles } from "../git.ts";
import { entryAt, pinFilesAbove, workTreesOf } from "./work_tree.ts";

export interface SearchResult {
  /** Absolute, with each folder's own file before those below it. */
  paths: string[];
  /** The files that git knows of, and the disk does not have. */
  missing: ListedFile[];
  hiddenFromCi: HiddenFile[];
}

/** A file that CI would not see. Either an ignore rule keeps it out of git, or its name is not in lower case. */
export interface HiddenFile extends ListedFile {
  rule?: IgnoreRule;
}

/**
 * The result for each of the absolute `folders`, in order. With `isWholeRepository`, a folder also gets every
 * tracked pin file of its own work tree.
 */
export async function findInFolders(
  folders: string[],
  { isWholeRepository = false, timeLimit }: { isWholeRepository?: boolean; timeLimit: TimeLimit },
): Promise<SearchResult[]> {
  const places = folders.map((given) => {
    const real = followLinks(given);
    return { given, real, tops: workTreesOf(real) };
  });
  const listings = new Map<string, LocatedFile[]>();
  for (const top of new Set(places.flatMap(({ tops }) => tops))) {
    // For a superproject, the search ends at the top of its submodule.
    const own = places.filter(({ tops }) => tops.includes(top))
      .map(({ real, tops }) => tops[tops.indexOf(top) - 1] ?? real);
    listings.set(top, await locatePinFiles(top, own, timeLimit));
  }

  return places.map(({ given, real, tops }) => {
    const isRelated = (folder: string) => isInside(folder, real) || isInside(real, folder);
    const listed = tops.flatMap((top, index) =>
      listings.get(top)!.filter(({ folders, state }) =>
        folders.some(isRelated) || (isWholeRepository && index === 0 && state !== "untracked")
      )
    );
    const present = listed.filter(({ isPresent, path }) => isPresent && hasPinFileName(path));
    const below = present.map(({ path }) => path).filter(isSpelledRight);
    const above = [...new Set([real, given])].flatMap(pinFilesAbove);
    return {
      paths: [...new Set([...above, ...below])].sort((a, b) => dirname(a) < dirname(b) ? -1 : 1),
      missing: listed.filter(({ isPresent }) => !isPresent),
      hiddenFromCi: present.filter(({ path, rule }) => rule || !isSpelledRight(path)),
    };
  });
}

interface LocatedFile extends HiddenFile {
  isPresent: boolean;
  /** Its folder as git spells it, and as the disk does. They may differ in case or in Unicode form. */
  folders: string[];
}

async function locatePinFiles(top: string, folders: string[], timeLimit: TimeLimit): Promise<LocatedFile[]> {
  const { tracked = [], untracked = [] } = Object.groupBy(
    await listPinFiles(top, folders, timeLimit),
    ({ state }) => state === "untracked" ? state : "tracked",
  );
  // The disk may spell a tracked file in another way than git does.
  const known = new Set(untracked.length > 0 ? tracked.map(({ path }) => realPathOf(path)) : []);
  const added = untracked.filter(({ path }) => entryAt(path)?.isSymlink || !known.has(realPathOf(path)));
  const rules = await ignoreRules(top, added.map(({ path }) => path).filter(isSpelledRight), timeLimit);
  return [...tracked, ...added].map(({ path, state }) => ({
    path,
    state,
    rule: isForAllLockFiles(rules.get(path)) ? rules.get(path) : undefined,
    isPresent: entryAt(path) !== undefined,
    folders: [dirname(path), followLinks(dirname(path))],
  }));
}

function isSpelledRight(path: string): boolean {
  return basename(path) === PIN_FILE_NAME;
}
