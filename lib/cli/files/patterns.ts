/** Expands `*` and `**` as a shell does, except that nothing which might hide a pin file is passed over. */
import { type DecisionscopeError, invalidArgument } from "../../support/errors.ts";
import { MAX_PIN_FILES } from "../../support/limits.ts";
import { pastLimit } from "../../support/line_errors.ts";
import { count, oneLine, quote, withoutTokens } from "../../support/text.ts";
import { explainFileError } from "./file_errors.ts";
import { isOwnFile, pathFrom, realPathOf, tryOrUndefined } from "./paths.ts";

const IS_WINDOWS = Deno.build.os === "windows";
const SEPARATORS = IS_WINDOWS ? /[\\/]+/ : /\/+/;

export interface Expansion {
  /** In a shell's order. */
  names: string[];
  /** Each has the folder in which files may have been missed. */
  failures: { folder: string; error: DecisionscopeError }[];
  isUnmatched: boolean;
}

/** Relative names start at `base`. An argument that is a file's name, or has no `*`, stands for itself. */
export function expand(argument: string, base: string): Expansion {
  const isName = !argument.includes("*") || tryOrUndefined(() => Deno.lstatSync(pathFrom(base, argument)));
  if (isName) return { names: [argument], failures: [], isUnmatched: false };

  const { start, segments } = parse(argument);
  const search = new Search(base, segments);
  const names = search.kindOf(start) === "folder" ? search.below(start, 0).map((rest) => start + rest) : [];
  const isUnmatched = names.length === 0 && search.failures.length === 0;
  if (isUnmatched) {
    const hint = "Check the pattern, and the folder that you are in. Only * and ** are wildcards";
    search.failures.push({
      folder: start,
      error: invalidArgument(`No file matches ${quote(argument)}`, hint),
    });
  }
  return { names: [...new Set(names)].sort(), failures: search.failures, isUnmatched };
}

/** Whether a pattern would match the name, if such a file existed. */
export function matches(pattern: string, name: string): boolean {
  const fits = ([segment, ...segments]: string[], parts: string[]): boolean => {
    if (segment === undefined || parts.length === 0) return segment === undefined && parts.length === 0;
    if (segment === "**" && fits(segments, parts)) return true;
    return matcherOf(segment).test(parts[0]) &&
      fits(segment === "**" ? [segment, ...segments] : segments, parts.slice(1));
  };
  return fits(segmentsOf(pattern), name.split(SEPARATORS));
}

/** `start` is the folders before the first wildcard, with their last separator. */
function parse(pattern: string): { start: string; segments: string[] } {
  const fixed = pattern.slice(0, pattern.indexOf("*"));
  const start = fixed.slice(0, fixed.length - fixed.split(SEPARATORS).at(-1)!.length);
  return { start, segments: segmentsOf(pattern.slice(start.length)) };
}

function segmentsOf(pattern: string): string[] {
  const segments = pattern.split(SEPARATORS);
  return segments.at(-1) === "**" ? [...segments, "*"] : segments;
}

/** A wildcard does not match a leading dot. */
function matcherOf(segment: string): RegExp {
  const source = segment.split(/\*+/).map((text) => text.replace(/[\\^$.+?()[\]{}|]/g, "\\$&")).join(".*");
  return new RegExp(`^${segment.startsWith("*") ? "(?!\\.)" : ""}${source}$`, IS_WINDOWS ? "is" : "s");
}

class Search {
  readonly failures: Expansion["failures"] = [];
  /** By segment and real folder. This ends loops, and searches a folder once however many links lead to it. */
  readonly #searched = new Map<string, string[]>();

  constructor(readonly base: string, readonly segments: string[]) {}

  /** The matches of the segments from `index` on, relative to `folder`, which is empty or ends in a separator. */
  below(folder: string, index: number): string[] {
    const key = `${index} ${realPathOf(this.#pathOf(folder))}`;
    if (!this.#searched.has(key)) this.#searched.set(key, []).set(key, this.#search(folder, index));
    return this.#searched.get(key)!;
  }

  /** Undefined if nothing is there, or if that cannot be known. */
  kindOf(name: string): "folder" | "file" | undefined {
    const path = this.#pathOf(name);
    try {
      return Deno.statSync(path).isDirectory ? "folder" : "file";
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) this.#fail(name, error);
      else if (tryOrUndefined(() => Deno.lstatSync(path))) {
        const hint = "It may have led to a pin file. Repair it, or remove it";
        this.#fail(name, invalidArgument(`${oneLine(name)} is a broken link`, hint));
      }
    }
  }

  #search(folder: string, index: number): string[] {
    const segment = this.segments[index];
    const found = segment === "**" ? [...this.below(folder, index + 1)] : [];
    const isLast = index === this.segments.length - 1;
    for (
      const { name, isFile } of segment.includes("*") ? this.#list(folder, segment) : [{ name: segment }]
    ) {
      const kind = isFile ? "file" : this.kindOf(folder + name);
      if (isLast && kind === "file" && !isOwnFile(name)) found.push(name);
      if (!isLast && kind === "folder") {
        const inside = this.below(`${folder}${name}/`, segment === "**" ? index : index + 1);
        found.push(...inside.map((rest) => `${name}/${rest}`));
      }
      if (found.length > MAX_PIN_FILES.read) throw pastLimit(count(MAX_PIN_FILES.read, "file"));
    }
    return found;
  }

  #list(folder: string, segment: string): { name: string; isFile?: boolean }[] {
    const matcher = matcherOf(segment);
    try {
      return [...Deno.readDirSync(this.#pathOf(folder))].filter(({ name }) => matcher.test(name));
    } catch (error) {
      this.#fail(folder, error);
      return [];
    }
  }

  #pathOf(name: string): string {
    return pathFrom(this.base, name.replace(/(?<=[^:/])\/$/, "") || ".");
  }

  #fail(name: string, cause: unknown): void {
    const file = {
      path: this.#pathOf(name),
      label: oneLine(withoutTokens(name || ".")),
      access: "read" as const,
    };
    this.failures.push({ folder: name, error: explainFileError(cause, "read", file) });
  }
}
