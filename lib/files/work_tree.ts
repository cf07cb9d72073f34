/** A coding agent may start its hook in any folder, so the hook's relative names start at the top of the project. */
import { dirname, isAbsolute, join, resolve } from "node:path";
import { DecisionscopeError, isPermissionError } from "../support/errors.ts";
import { oneLine } from "../support/text.ts";
import { failureOf, type PinSet, readPinSet } from "./pin_set.ts";

/**
 * Reads them at the nearest top of a git work tree at which they all match, or else in `folder`. Where some match
 * nowhere, the others must still stop an edit, so it takes the first of those places that has any.
 */
export function readProjectPins(names: string[], folder: string): PinSet {
  const readAt = (base: string) => readPinSet(names, { base, access: "read", takesPipes: false });
  if (names.every((name) => isAbsolute(name))) return readAt(folder);

  let partial: PinSet | undefined;
  try {
    for (const top of workTreeTops(resolve(folder))) {
      const found = readAt(top);
      if (!found.hasUnmatched) return found;
      if (found.files.length > 0) partial ??= found;
    }
  } catch (error) {
    if (partial) return partial;
    const here = readAt(folder);
    return { ...here, failures: [failureOf(error), ...here.failures] };
  }
  const here = readAt(folder);
  return here.hasUnmatched ? partial ?? here : here;
}

/** Nearest first. */
function* workTreeTops(folder: string): Generator<string> {
  if (isTop(folder)) yield folder;
  if (dirname(folder) !== folder) yield* workTreeTops(dirname(folder));
}

function isTop(folder: string): boolean {
  try {
    // In a linked work tree or a submodule it is a file.
    Deno.lstatSync(join(folder, ".git"));
    return true;
  } catch (error) {
    if (!isPermissionError(error)) return false;
    throw new DecisionscopeError(
      "permission_denied",
      `Deno does not allow looking for the pin files in ${oneLine(folder)}`,
      {
        hint: "Give the deno command --allow-read with no folder, or use the npm package or the executable",
      },
    );
  }
}
