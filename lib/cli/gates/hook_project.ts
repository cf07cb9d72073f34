/** Gives the hook the pin files that were read for it. */
import { dirname, isAbsolute, normalize, relative } from "node:path";
import { matches } from "../../files/patterns.ts";
import { errorOf, type PinSet } from "../../files/pin_set.ts";
import { parsePinFile } from "../../files/pin_store.ts";
import type { Project } from "../../hook/project.ts";
import { PinBudget } from "../../pins/pin_file.ts";

export function projectOf({ base, names, files, failures }: PinSet): Project {
  const budget = new PinBudget();
  const isNamed = (path: string) =>
    names.some((name) => matches(normalize(name), isAbsolute(name) ? path : relative(base, path)));
  return {
    root: base,
    isPinFile: (path) =>
      isNamed(path) ||
      files.some(({ paths, realPath }) => [realPath, ...paths].some((own) => relative(own, path) === "")),
    sources: [
      ...failures.map((failure) => ({
        folders: failure.folder === undefined ? undefined : [failure.folder],
        read: () => Promise.reject(errorOf(failure)),
      })),
      ...files.map((file) => ({
        folders: file.paths.map((path) => dirname(path)),
        read: () => parsePinFile(file, budget),
      })),
    ],
  };
}
