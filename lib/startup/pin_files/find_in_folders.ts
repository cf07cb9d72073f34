/** Finds the pin files that govern anything in some folders: those above, on the disk, and those below, through git. */
import { basename, dirname } from "node:path";
import { type DecisionscopeError, invalidArgument } from "../../support/errors.ts";
import { count, oneLine } from "../../support/text.ts";
import { type ListedFile, listPinFiles } from "./git.ts";
import { followLinks, isInside, nameFrom, PIN_FILE_NAME } from "../../support/paths.ts";
import { entryAt, pinFilesAbove, workTreesOf } from "./work_tree.ts";

export interface SearchResult {
  /** Absolute, with each folder's own file before those below it. */
  paths: string[];
  /** The files that git knows of, and the disk does not have. */
  missing: ListedFile[];
}

/**
 * The result for each of the absolute `folders`, in order. With `isWholeRepository`, a folder also gets every
 * tracked pin file of its own work tree.
 */
export async function findInFolders(
  folders: string[],
  { isWholeRepository = false, signal }: { isWholeRepository?: boolean; signal?: AbortSignal } = {},
): Promise<SearchResult[]> {
  const places = folders.map((given) => {
    const real = followLinks(given);
    return { given, real, tops: workTreesOf(real) };
  });
  const listings = new Map<string, LocatedFile[]>();
  for (const top of new Set(places.flatMap(({ tops }) => tops))) {
    const own = places.filter(({ tops }) => tops[0] === top).map(({ real }) => real);
    listings.set(top, (await listPinFiles(top, own, signal)).map(locate));
  }

  return places.map(({ given, real, tops }) => {
    const isRelated = (folder: string) => isInside(folder, real) || isInside(real, folder);
    const listed = tops.flatMap((top, index) =>
      listings.get(top)!.filter(({ folders, state }) =>
        folders.some(isRelated) || (isWholeRepository && index === 0 && state !== "untracked")
      )
    );
    const present = listed.filter(({ isPresent }) => isPresent).map(({ path }) => path).filter(
      hasPinFileName,
    );
    const above = [...new Set([real, given])].flatMap(pinFilesAbove);
    return {
      paths: [...new Set([...above, ...present])].sort((a, b) => dirname(a) < dirname(b) ? -1 : 1),
      missing: listed.filter(({ isPresent }) => !isPresent),
    };
  });
}

interface LocatedFile extends ListedFile {
  isPresent: boolean;
  /** Its folder as git spells it, and as the disk does. They may differ in case or in Unicode form. */
  folders: string[];
}

function locate(file: ListedFile): LocatedFile {
  const folder = dirname(file.path);
  return { ...file, isPresent: entryAt(file.path) !== undefined, folders: [folder, followLinks(folder)] };
}

export function hasPinFileName(path: string): boolean {
  return basename(path).toLowerCase() === PIN_FILE_NAME;
}

/** The error for files that are missing. Their names start at `base`. */
export function partialCheckout(missing: ListedFile[], base: string): DecisionscopeError {
  const [{ path, state }] = missing;
  const name = oneLine(nameFrom(base, path));
  // Deno gets such a name with U+FFFD in it, and then cannot open it.
  if (name.includes("\ufffd")) {
    return invalidArgument(`The path of ${name} is not UTF-8`, "Rename its folder");
  }

  const others = new Set(missing.map(({ path }) => path)).size - 1;
  const [problem, remedy] = state === "sparse"
    ? [
      "is outside this sparse checkout",
      "Check it out with git sparse-checkout add, or git sparse-checkout disable",
    ]
    : [
      "was deleted, but git still tracks it",
      "Restore it with git restore. If it was moved or is no longer needed, tell git with git add --all",
    ];
  return invalidArgument(
    `${name} ${problem}${others > 0 ? `, and ${count(others, "more file")} cannot be found either` : ""}`,
    `${remedy}. To leave it out of verify, name other folders or files`,
  );
}
