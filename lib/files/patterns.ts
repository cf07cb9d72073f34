/** Expands `*` and `**` as a shell does, except that nothing which might hide a pin file is passed over. */
import { type DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { MAX_PIN_FILES } from "../support/limits.ts";
import { pastLimit } from "../support/line_errors.ts";
import { count, oneLine, quote, withoutTokens } from "../support/text.ts";
import { explainFileError } from "./file_errors.ts";
import { IS_WINDOWS, isOwnFile, pathFrom, realPathOf, tryOrUndefined } from "./paths.ts";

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
  const names = search.from(start);
  const isUnmatched = names.length === 0 && search.failures.length === 0;
  if (isUnmatched) {
    const hint = "Check the pattern, and the folder that you are in. Only * and ** are wildcards";
    search.failures.push({
      folder: start,
      error: invalidArgument(`No file matches ${quote(argument)}`, hint),
    });
  }
  return { names: names.sort(), failures: search.failures, isUnmatched };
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

interface Visit {
  /** Empty, or ends in a separator. */
  folder: string;
  /** Of the segment to match in it. */
  index: number;
  /** How many links `**` has followed to get there. */
  links: number;
}

class Search {
  readonly failures: Expansion["failures"] = [];
  readonly #names = new Set<string>();
  /** By segment and real folder. */
  readonly #visited = new Set<string>();
  /** Visits behind a link wait their turn, so that a folder is first found by its shortest way. */
  readonly #queue: Visit[] = [];

  constructor(readonly base: string, readonly segments: string[]) {}

  from(start: string): string[] {
    if (this.#kindOf(start, start) === "folder") this.#queue.push({ folder: start, index: 0, links: 0 });
    for (const visit of this.#queue) this.#visit(visit);
    return [...this.#names];
  }

  #visit({ folder, index, links }: Visit): void {
    const segment = this.segments[index];
    if (segment === "**") {
      const key = `${index} ${realPathOf(this.#pathOf(folder))}`;
      // One link gives a folder a second name. Following more would loop, or multiply the names without end.
      if (this.#visited.has(key) && links > 1) return;
      this.#visited.add(key);
      this.#visit({ folder, index: index + 1, links });
    }
    const isLast = index === this.segments.length - 1;
    for (const entry of segment.includes("*") ? this.#list(folder, segment) : [{ name: segment }]) {
      const name = folder + entry.name;
      const kind = entry.isFile
        ? "file"
        : entry.isDirectory
        ? "folder"
        : this.#kindOf(name, isLast ? folder : name);
      if (isLast && kind === "file" && !isOwnFile(name)) this.#names.add(name);
      if (this.#names.size > MAX_PIN_FILES.read) throw pastLimit(count(MAX_PIN_FILES.read, "file"));
      if (isLast || kind !== "folder") continue;
      if (segment !== "**") this.#visit({ folder: `${name}/`, index: index + 1, links });
      else if (entry.isSymlink) this.#queue.push({ folder: `${name}/`, index, links: links + 1 });
      else this.#visit({ folder: `${name}/`, index, links });
    }
  }

  /** Undefined if nothing is there, or if that cannot be known, which may hide the pins of the folder `hidden`. */
  #kindOf(name: string, hidden: string): "folder" | "file" | undefined {
    const path = this.#pathOf(name);
    try {
      return Deno.statSync(path).isDirectory ? "folder" : "file";
    } catch (error) {
      const refusal = (problem: string, hint: string) => invalidArgument(`${oneLine(name)} ${problem}`, hint);
      if (!(error instanceof Deno.errors.NotFound)) this.#fail(name, error, hidden);
      else if (tryOrUndefined(() => Deno.lstatSync(path))) {
        this.#fail(
          name,
          refusal("is a broken link", "It may have led to a pin file. Repair it, or remove it"),
          hidden,
        );
      } else if (name.includes("\ufffd")) {
        // Deno lists such a name, but cannot open it.
        this.#fail(name, refusal("has a name that is not UTF-8", "Rename it"), hidden);
      }
    }
  }

  #list(folder: string, segment: string): (Partial<Deno.DirEntry> & { name: string })[] {
    const matcher = matcherOf(segment);
    try {
      return [...Deno.readDirSync(this.#pathOf(folder))].filter(({ name }) => matcher.test(name));
    } catch (error) {
      this.#fail(folder, error, folder);
      return [];
    }
  }

  #pathOf(name: string): string {
    return pathFrom(this.base, name.replace(/(?<=[^:/])\/$/, "") || ".");
  }

  #fail(name: string, cause: unknown, folder: string): void {
    const file = {
      path: this.#pathOf(name),
      label: oneLine(withoutTokens(name || ".")),
      access: "read" as const,
    };
    this.failures.push({ folder, error: explainFileError(cause, "read", file) });
  }
}
