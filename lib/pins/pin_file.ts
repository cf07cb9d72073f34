/** The pin file, format 1. A line that is not plainly a pin or a comment is refused: it might be a lost pin. */
import { type DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { isFields, jsonOf, textOf } from "../support/json.ts";
import { MAX_PINS } from "../support/limits.ts";
import { onLine, refuseConflictMarker } from "../support/line_errors.ts";
import { count, quote, safeJson } from "../support/text.ts";
import { checkQuery, type Pin } from "./pin.ts";

const KEYS = ["pin", "query", "answer", "conditions"];
const REMAKE = "Restore the line, or make it again with decisionscope pin";

/** A pin as one line of a pin file, without the newline. */
export function formatPin(pin: Pin): string {
  return safeJson(checkPin(pin));
}

/**
 * The pins in the text of a pin file. It throws on a line that is neither a pin, a comment nor blank, and on
 * text with no pin.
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
  for (const line of text.split("\n")) file.add(line);
  return file.finish().map((entry) => entry.pin);
}

export interface PinEntry {
  pin: Pin;
  /** Counted from 1. */
  line: number;
}

/** Takes a file line by line, so that a wrong or endless input is refused as soon as it shows. */
export class PinFile {
  readonly lines: string[] = [];
  readonly #entries: PinEntry[] = [];

  add(text: string): void {
    const line = this.lines.push(text);
    onLine({ file: "pin file", line }, () => {
      const pin = pinOn(text.trim());
      if (pin && this.#entries.push({ pin, line }) > MAX_PINS) throw tooManyPins();
    });
  }

  finish(): PinEntry[] {
    if (this.#entries.length === 0) throw noPins();
    return this.#entries;
  }
}

export function noPins(): DecisionscopeError {
  return invalidArgument(
    "The input has no pin, so there is nothing to check",
    `Add one with: decisionscope pin "QUESTION" >> decisions.lock, and pass the file with < decisions.lock`,
  );
}

export function tooManyPins(): DecisionscopeError {
  return invalidArgument(
    `There are more than the limit of ${count(MAX_PINS, "pin")}`,
    "Split them into several files",
  );
}

function pinOn(text: string): Pin | undefined {
  if (text === "") return undefined;
  if (text.startsWith("#")) {
    // `>>` onto a last line with no newline would hide the new pin in that line's comment.
    if (!text.replace(/^#([#\s]*\s)?/, "").includes(`{"pin":`, 1)) return undefined;
    throw invalidArgument("A pin has run into this comment", "Start the pin on a line of its own");
  }
  refuseConflictMarker(text);
  const value = jsonOf(text);
  if (value !== undefined) return checkPin(value);
  if (text.includes(`}{"pin":`)) {
    throw invalidArgument("Two pins share this line", "Give each a line of its own");
  }
  throw invalidArgument(`Expected a pin or a # comment, got ${quote(text)}`, REMAKE);
}

export function checkPin(value: unknown): Pin {
  if (!isFields(value)) throw invalidArgument(`Expected a pin, got ${quote(value)}`, REMAKE);
  if (typeof value.pin === "number" && value.pin > 1) {
    throw invalidArgument(
      `The pin is of format ${value.pin}, later than this version reads`,
      "Upgrade decisionscope",
    );
  }
  const missing = KEYS.find((key) => value[key] === undefined);
  if (missing) throw invalidArgument(`The pin lacks the key ${quote(missing)}`, REMAKE);
  const unknown = Object.keys(value).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) throw invalidArgument(`The pin has the unknown key ${quote(unknown)}`, REMAKE);

  const { pin, query, answer, conditions } = value;
  const wrong = (key: string, wanted: string) =>
    invalidArgument(`The pin's key "${key}" must be ${wanted}, got ${quote(value[key])}`, REMAKE);
  if (pin !== 1) throw wrong("pin", "the number 1");
  if (!isFields(query)) throw wrong("query", "an object");
  if (typeof answer !== "string" || !textOf(answer)) throw wrong("answer", "non-blank text");
  if (conditions !== null && typeof conditions !== "string") throw wrong("conditions", "text or null");
  return { pin, query: checkQuery(query), answer, conditions };
}
