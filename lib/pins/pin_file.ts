/** The pin file, format 1. A line that is not clearly a pin or a comment is an error: it might be a lost pin. */
import { type DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { parseJson } from "../support/json.ts";
import { MAX_PINS } from "../support/limits.ts";
import { atPlace, rejectConflictMarker, unreadableLine } from "../support/line_errors.ts";
import type { Line } from "../support/lines.ts";
import { count, quote, safeJson } from "../support/text.ts";
import { type Pin, RESTORE_HINT, validatePin } from "./pin.ts";

/** A pin as one line of a pin file, without the newline. */
export function formatPin(pin: Pin): string {
  return safeJson(validatePin(pin));
}

/**
 * The pins in the text of a pin file. It throws if there is no pin, or if a line is not a pin, a comment or blank.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { parsePins } from "@decisionscope/decisionscope";
 *
 * const text = '# release gate\n{"pin":1,"query":{"question":"Ship?"},"answer":"Yes.","conditions":null}\n';
 * assert.equal(parsePins(text)[0].answer, "Yes.");
 * ```
 */
export function parsePins(text: string): Pin[] {
  if (typeof text !== "string") {
    throw invalidArgument(`A pin file must be given as text, got ${quote(text)}`, "Read the file as UTF-8");
  }
  const file = new PinFile();
  for (const line of text.split("\n")) file.addLine({ text: line });
  return file.requirePins().map((entry) => entry.pin);
}

export interface PinEntry {
  pin: Pin;
  /** Counted from 1. */
  line: number;
}

export class PinFile {
  readonly lines: string[] = [];
  readonly entries: PinEntry[] = [];

  /** Reads line by line, so that wrong or endless input is rejected early. */
  static async read(batches: AsyncIterable<Line[]>): Promise<PinFile> {
    const file = new PinFile();
    for await (const lines of batches) for (const line of lines) file.addLine(line);
    return file;
  }

  addLine({ text, fault }: Pick<Line, "text" | "fault">): void {
    const line = this.lines.push(text);
    atPlace(`Line ${line} of the pin file`, () => {
      if (fault) throw unreadableLine({ fault });
      const pin = parsePinLine(text.trim());
      if (pin && this.entries.push({ pin, line }) > MAX_PINS) throw tooManyPins();
    });
  }

  requirePins(): PinEntry[] {
    if (this.entries.length === 0) throw noPins();
    return this.entries;
  }
}

export function noPins(): DecisionscopeError {
  return invalidArgument(
    "The input has no pin, so there is nothing to check",
    `Add one with: decisionscope pin "QUESTION" >> decisions.lock`,
  );
}

export function tooManyPins(): DecisionscopeError {
  return invalidArgument(
    `There are more than the limit of ${count(MAX_PINS, "pin")}`,
    "Check them in several runs",
  );
}

function parsePinLine(text: string): Pin | undefined {
  if (text === "") return undefined;
  if (text.startsWith("#")) {
    // `>>` onto a last line with no newline would hide the new pin in that line's comment.
    if (!text.replace(/^#([#\s]*\s)?/, "").includes(`{"pin":`, 1)) return undefined;
    throw invalidArgument("A pin has run into this comment", "Start the pin on a line of its own");
  }
  rejectConflictMarker(text);
  const value = parseJson(text);
  if (value !== undefined) return validatePin(value);
  if (text.includes(`}{"pin":`)) {
    throw invalidArgument("Two pins share this line", "Give each a line of its own");
  }
  throw invalidArgument(`Expected a pin or a # comment, got ${quote(text)}`, RESTORE_HINT);
}
