/** Why a search refuses to go on, rather than miss a pin. The names in these errors start at `base`. */
import { basename, dirname, isAbsolute, join } from "node:path";
import { type DecisionscopeError, invalidArgument } from "../../support/errors.ts";
import { nameFrom, PIN_FILE_NAME, realPathOf } from "../../support/paths.ts";
import { count, oneLine, quote } from "../../support/text.ts";
import type { HiddenFile } from "./find_in_folders.ts";
import type { IgnoreRule, ListedFile } from "../git.ts";
import { entryAt } from "./work_tree.ts";

export function missingFileError(missing: ListedFile[], base: string): DecisionscopeError {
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
    remedy,
  );
}

/** A file in the wrong letter case is no problem if it is among the absolute paths that were `named`. */
export function hiddenFileError(
  files: HiddenFile[],
  base: string,
  named: string[],
): DecisionscopeError | undefined {
  const file = files.find(({ path, rule }) => rule || !named.map(realPathOf).includes(realPathOf(path)));
  if (!file) return undefined;
  const { path, state, rule } = file;
  const name = oneLine(nameFrom(base, path));
  if (rule) {
    const isShared = basename(rule.file) === ".gitignore" && !isAbsolute(rule.file);
    return invalidArgument(
      ignoredFileMessage(name, rule),
      `Add the line !${PIN_FILE_NAME} ${isShared ? "after that rule" : "to the repository's .gitignore"}`,
    );
  }
  const rightPath = join(dirname(path), PIN_FILE_NAME);
  const isTaken = entryAt(rightPath) && entryAt(rightPath)?.ino !== entryAt(path)?.ino;
  return invalidArgument(
    `${name} is not in lower case, so CI on Linux would never check it`,
    isTaken
      ? `Move its pins to the ${PIN_FILE_NAME} beside it, and delete it`
      : `Rename it to ${PIN_FILE_NAME}${state === "untracked" ? "" : " with git mv"}`,
  );
}

export function ignoredFileMessage(name: string, { pattern, file, line }: IgnoreRule): string {
  const place = oneLine(`${file}:${line}`);
  return `Git ignores ${name} because of the rule ${quote(pattern)} at ${place}, so CI would never check it`;
}
