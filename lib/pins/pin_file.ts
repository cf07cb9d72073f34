/** The pin file, formats 1 and 2. A line that is not clearly a pin or a comment is an error: it might be a lost pin. */
import { DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { parseJson } from "../support/json.ts";
import { MAX_MESSAGE_BYTES, MAX_MESSAGE_SIZE, MAX_PIN_LINES, MAX_PINS } from "../support/limits.ts";
import {
  atPlace,
  loneCarriageReturns,
  pastLimit,
  rejectConflictMarker,
  unreadableLine,
} from "../support/line_errors.ts";
import type { Reader } from "../support/bytes.ts";
import { type Line, readLines } from "../support/lines.ts";
import { count, oneLine, quote, safeJson } from "../support/text.ts";
import { type Pin, pinKey, queryKey, RESTORE_HINT, validatePin } from "./pin.ts";

/** A formatter may have sorted the keys, or added spaces. */
const PIN_START = /\{\s*"(pin|query|answer|conditions|org_id|id)"\s*:/;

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
  for (const line of text.split("\n", MAX_PIN_LINES + 1)) file.addLine({ text: line, endsInNewline: true });
  return file.requirePins().map((entry) => entry.pin);
}

export interface PinEntry {
  pin: Pin;
  /** Counted from 1. */
  line: number;
}

/** How much has been read. The files of one run share it, since the limits are for the whole run. */
export class PinBudget {
  #characters = 0;
  #lines = 0;
  #pins = 0;

  spendLine(text: string): void {
    if ((this.#characters += text.length) > MAX_MESSAGE_BYTES) {
      throw pastLimit(`${MAX_MESSAGE_SIZE} of pin files`);
    }
    if (++this.#lines > MAX_PIN_LINES) throw pastLimit(count(MAX_PIN_LINES, "line"));
  }

  spendPin(): void {
    if (++this.#pins > MAX_PINS) throw pastLimit(count(MAX_PINS, "pin"));
  }
}

/** The lines of a pin file. An edit leaves every other line as it was, byte for byte. */
export class PinFile {
  /** Each has its own line ending. A line that was removed is empty, so that line numbers stay valid. */
  readonly #lines: string[] = [];
  readonly #entries = new Map<number, PinEntry>();

  /** `name` is undefined for text that did not come from a named file. */
  constructor(readonly name?: string, readonly budget = new PinBudget()) {}

  /** Reads line by line, so that wrong or endless input is rejected early. */
  static async read(input: Reader, name?: string, budget?: PinBudget): Promise<PinFile> {
    const file = new PinFile(name, budget);
    for await (const lines of readLines(input)) for (const line of lines) file.addLine(line);
    return file;
  }

  get text(): string {
    return this.#lines.join("");
  }

  get entries(): PinEntry[] {
    return [...this.#entries.values()];
  }

  placeOf(line: number): string {
    return this.name === undefined ? `Line ${line} of the pin file` : `${oneLine(this.name)}:${line}`;
  }

  addLine({ text, fault, endsInNewline }: Omit<Line, "number">): void {
    const line = this.#lines.push(endsInNewline ? `${text}\n` : text);
    atPlace(
      () => this.placeOf(line),
      () => {
        if (fault) throw unreadableLine({ fault });
        this.budget.spendLine(text);
        const pin = parsePinLine(text.trim());
        if (!pin) return;
        this.budget.spendPin();
        this.#entries.set(line, { pin, line });
      },
    );
  }

  requirePins(): PinEntry[] {
    if (this.#entries.size === 0) throw noPins(this.name);
    return this.entries;
  }

  /** Adds the pin, or puts it in place of the pins of the same query, which it returns. */
  set(pin: Pin): Pin[] {
    const existing = this.entriesFor(pin);
    const [first, ...duplicates] = existing;
    if (!first) this.#append(pin);
    else if (pinKey(first.pin) !== pinKey(pin)) this.#replace(first.line, pin);
    for (const { line } of duplicates) {
      this.#lines[line - 1] = "";
      this.#entries.delete(line);
    }
    return existing.map((entry) => entry.pin);
  }

  /** Replaces pins that were read earlier. Since then their lines may have moved, or have been renewed already. */
  renew(renewals: { from: Pin; to: Pin }[]): void {
    const replacements = new Map(renewals.map(({ from, to }) => [pinKey(from), to]));
    for (const { pin, line } of this.entries) {
      const replacement = replacements.get(pinKey(pin));
      if (replacement) this.#replace(line, replacement);
    }
    const present = new Set(this.entries.map(({ pin }) => pinKey(pin)));
    const lost = renewals.find(({ to }) => !present.has(pinKey(to)));
    if (!lost) return;
    const message = `The pin of ${quote(lost.from.query.question)} in ${
      oneLine(this.name ?? "the input")
    } was edited during this run`;
    throw new DecisionscopeError("io_error", message, { hint: "Run it again" });
  }

  entriesFor({ query }: Pick<Pin, "query">): PinEntry[] {
    const key = queryKey(query);
    return this.entries.filter(({ pin }) => queryKey(pin.query) === key);
  }

  #replace(line: number, pin: Pin): void {
    // The indentation, a BOM and the line ending stay.
    const old = this.#lines[line - 1];
    this.#lines[line - 1] = old.replace(old.trim(), () => formatPin(pin));
    this.#entries.set(line, { pin, line });
  }

  #append(pin: Pin): void {
    const carriageReturn = this.#lines[0]?.endsWith("\r\n") ? "\r" : "";
    const last = this.#lines.findLastIndex(Boolean);
    if (last >= 0 && !this.#lines[last].endsWith("\n")) this.#lines[last] += `${carriageReturn}\n`;
    // Git reports a conflict if two branches change neighbouring lines.
    if (this.#entries.size > 0 && this.#lines[last].trim()) {
      this.addLine({ text: carriageReturn, endsInNewline: true });
    }
    this.addLine({ text: formatPin(pin) + carriageReturn, endsInNewline: true });
  }
}

export function noPins(name?: string): DecisionscopeError {
  return invalidArgument(
    `${name === undefined ? "The input" : oneLine(name)} has no pin, so there is nothing to check`,
    name === undefined
      ? "Pin a question first"
      : "Restore its pins. If nothing should be pinned there any more, remove the file with git rm -f",
  );
}

function parsePinLine(text: string): Pin | undefined {
  if (text === "") return undefined;
  if (text.split("\r").slice(1).some((rest) => rest.trim().search(PIN_START) === 0)) {
    throw loneCarriageReturns();
  }
  if (text.startsWith("#")) {
    // `>>` onto a last line with no newline would hide the new pin in that line's comment.
    // A pin right after the # is commented out on purpose.
    if (!PIN_START.test(text.replace(/^#([#\s]*\s)?/, "").slice(1))) return undefined;
    throw invalidArgument("A pin is on the same line as this comment", "Start the pin on a line of its own");
  }
  rejectConflictMarker(text);
  const value = parseJson(text);
  if (value !== undefined) return validatePin(value);
  if (text.includes("\r")) throw loneCarriageReturns();
  if (text.includes(`}{"pin":`)) {
    throw invalidArgument("Two pins share this line", "Give each a line of its own");
  }
  if (text.startsWith("{")) {
    throw invalidArgument("This line starts like a pin, but is not valid JSON", RESTORE_HINT);
  }
  throw invalidArgument(`Expected a pin or a # comment, got ${quote(text)}`, RESTORE_HINT);
}
