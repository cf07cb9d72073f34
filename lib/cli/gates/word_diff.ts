/** Marks the words that differ between two texts. */
import { type ArrayChange, diffArrays } from "diff";
import type { Span } from "../render/layout.ts";

/** Past this many different words, the texts count as wholly different. The search is quadratic. */
const MAX_DIFFERENT_WORDS = 500;

export interface WordDiff {
  before: Span[];
  after: Span[];
  /** Both in one text, marked as `git diff --word-diff` does. */
  marked: string;
}

/** Text that both sides share, or what replaced what. */
interface Hunk {
  same?: string;
  removed: string;
  added: string;
}

/** It also finds the words of Japanese and Chinese, which have no spaces. It is slow to make. */
let wordSegmenter: Intl.Segmenter | undefined;

export function wordDiff(before: string, after: string): WordDiff {
  const segmenter = wordSegmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  const [old, current] = [before, after].map((text) =>
    Array.from(segmenter.segment(text.normalize()), (word) => word.segment)
  );
  const changes = diffArrays(old, current, { maxEditLength: MAX_DIFFERENT_WORDS }) ??
    [{ value: old, removed: true, added: false }, { value: current, removed: false, added: true }];

  const hunks = toHunks(changes).flatMap(splitOffLastSpace);
  const side = (style: "removed" | "added") =>
    hunks.map((hunk): Span => hunk.same ? [hunk.same] : [hunk[style], style]);
  return {
    before: side("removed"),
    after: side("added"),
    marked: hunks.map(({ same, removed, added }) =>
      same ?? (removed && `[-${removed}-]`) + (added && `{+${added}+}`)
    ).join(""),
  };
}

function toHunks(changes: Omit<ArrayChange<string>, "count">[]): Hunk[] {
  const hunks: Hunk[] = [];
  for (const [index, { value, added, removed }] of changes.entries()) {
    const text = value.join("");
    // A lone space between two changes joins them, so that a rewritten phrase reads as one change.
    const joinsChanges = text === " " && index > 0 && index < changes.length - 1;
    if (!added && !removed && !joinsChanges) {
      hunks.push({ same: text, removed: "", added: "" });
      continue;
    }
    if (hunks.length === 0 || hunks.at(-1)!.same) hunks.push({ removed: "", added: "" });
    if (!added) hunks.at(-1)!.removed += text;
    if (!removed) hunks.at(-1)!.added += text;
  }
  return hunks;
}

function splitOffLastSpace(hunk: Hunk): Hunk[] {
  if (!hunk.removed.endsWith(" ") || !hunk.added.endsWith(" ")) return [hunk];
  return [{ removed: hunk.removed.slice(0, -1), added: hunk.added.slice(0, -1) }, {
    same: " ",
    removed: "",
    added: "",
  }];
}
