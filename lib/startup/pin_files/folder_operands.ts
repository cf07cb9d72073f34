/** Puts pin files in the place of the folders on a command line. It refuses a folder rather than leave one out. */
import { resolve } from "node:path";
import { asFailure, invalidArgument, withHint } from "../../support/errors.ts";
import { oneLine } from "../../support/text.ts";
import { followLinks, isFolder, isInside, nameFrom, PIN_FILE_NAME, realPathOf } from "../../support/paths.ts";
import type { TimeLimit } from "../time_limit.ts";
import { findInFolders } from "./find_in_folders.ts";
import { hiddenFileError, missingFileError } from "./refusals.ts";
import { submodulesOf, workTreesOf } from "./work_tree.ts";

/** Relative names, given and returned, start at `folder`. `submodules` are those that were left out. */
export async function expandFolders(
  operands: string[],
  folder: string,
  timeLimit: TimeLimit,
): Promise<{ names: string[]; submodules: string[] }> {
  const base = realPathOf(folder);
  const folders = operands
    .filter((name) => isFolder(resolve(base, name)))
    .map((name) => inWorkTree(name, base));
  const results = await findInFolders(folders.map(({ name }) => resolve(base, name)), { timeLimit })
    .catch((error) => throwWithAlternative(error, "Or name the pin files, which needs no git"));

  const found = new Map<string, string[]>();
  const leftOut = new Set<string>();
  for (const [index, { name, real, top }] of folders.entries()) {
    const { paths, missing, hiddenFromCi: hidden } = results[index];
    if (missing.length > 0) {
      throwWithAlternative(missingFileError(missing, base), "To leave it out, name other folders or files");
    }
    const refusal = hiddenFileError(hidden, base, operands.map((name) => resolve(base, name)));
    if (refusal) throw refusal;

    // An entry may outlive its submodule, when the files have become the repository's own.
    const submodules = submodulesOf(top).filter((submodule) =>
      !paths.some((path) => isInside(submodule, path))
    );
    if (submodules.some((submodule) => isInside(submodule, real))) {
      throw invalidArgument(
        `${oneLine(name)} is a submodule that is not checked out`,
        "Check it out with git submodule update --init. To leave it out, name other folders or files",
      );
    }
    for (const submodule of submodules) if (isInside(real, submodule)) leftOut.add(submodule);

    if (paths.length + hidden.length === 0) {
      const inSubmodules = leftOut.size > 0 ? ". To check the pins of a submodule, name its folder" : "";
      throw invalidArgument(
        `There is no pin file (${PIN_FILE_NAME}) in, above or below ${labelOf(name)}`,
        `Pin a question first, with decisionscope pin QUESTION. If a pin file has another name, give that name${inSubmodules}`,
      );
    }
    found.set(name, paths.map((path) => nameFrom(base, path)));
  }
  for (const { real } of folders) leftOut.delete(real);

  return {
    names: operands.flatMap((name) => found.get(name) ?? name),
    submodules: [...leftOut].map((path) => nameFrom(base, path)),
  };
}

/** Adds a way out that only a command line with operands has. */
function throwWithAlternative(error: unknown, wayOut: string): never {
  const failure = asFailure(error);
  throw withHint(failure, `${failure.hint}. ${wayOut}`);
}

function inWorkTree(name: string, base: string): { name: string; real: string; top: string } {
  const real = followLinks(resolve(base, name));
  const [top] = workTreesOf(real);
  if (top !== undefined) return { name, real, top };
  throw invalidArgument(
    `Cannot find the pin files of ${labelOf(name)}: it is not in a git work tree`,
    `Name the files, as in decisionscope verify ${PIN_FILE_NAME}, or use a git checkout`,
  );
}

function labelOf(name: string): string {
  return name === "." ? "this folder" : `the folder ${oneLine(name)}`;
}
