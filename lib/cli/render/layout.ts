/** Lays out text from the record for people. Whatever passes through here is escaped. */
import { escapeControls, excerpt, oneLine } from "../../support/text.ts";
import type { Output } from "../context/io.ts";
import { type Measure, WORD_OR_COMMAND, wrap } from "./wrap.ts";

/** New words are not green, since they may say no. */
const SGR = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36, removed: "31;4", added: "33;1;4" };
/** Longer lines are hard to read, and break when pasted. */
const WIDEST_LINE = 100;
const WIDEST_PIPED_LINE = 200;
const NARROWEST_TEXT = 20;
const LABEL_WIDTH = 12;

export type Style = keyof typeof SGR;

export type Span = [text: string, style?: Style];

/** A row without text is left out. */
export type Row = [label: string, text: string | Span[] | undefined, style?: Style];

/** Only a terminal has a width to wrap to, so only then is the library that measures text loaded. */
export async function createLayout({ isTerminal, hasColour, columns }: Output): Promise<Layout> {
  if (!isTerminal) return new Layout(false, Infinity, (text) => text.length);
  return new Layout(hasColour, Math.min(columns(), WIDEST_LINE), (await import("string-width")).default);
}

/** Writes the program's own lines, which are escaped already. On a terminal they wrap between words, but not in a command. */
export async function writeMessage(output: Output, lines: string): Promise<void> {
  if (!lines) return;
  const { columns, widthOf } = await createLayout(output);
  await output.write(wrap(lines, columns, widthOf, WORD_OR_COMMAND).join("\n"));
}

export class Layout {
  constructor(readonly hasColour: boolean, readonly columns: number, readonly widthOf: Measure) {}

  paint(text: string, style?: Style): string {
    return this.hasColour && style && text ? `\x1b[${SGR[style]}m${text}\x1b[0m` : text;
  }

  /** Text on one line, wrapped to hang under its start. `lead` is the program's own text. */
  heading(
    text: string,
    { lead = "", leadStyle, style }: { lead?: string; leadStyle?: Style; style?: Style } = {},
  ): string {
    const indent = this.widthOf(lead);
    return this.#lines(oneLine(text), { indent, style })
      .map((line, index) => `${index ? " ".repeat(indent) : this.paint(lead, leadStyle)}${line}\n`).join("");
  }

  /** Text behind a bar. */
  quotation(text: string): string {
    const bar = this.paint("┃", "cyan");
    return this.#lines(text, { indent: 2, style: "bold" }).map((line) => `${bar} ${line}`.trimEnd() + "\n")
      .join("");
  }

  /** Labels and their texts. Every line starts with a bar, so that no text can look like a line that the program wrote. */
  table(rows: Row[], labelWidth = LABEL_WIDTH): string {
    const rule = this.paint("│", "dim");
    return rows.flatMap(([label, text, style]) => {
      if (text === undefined) return [];
      return this.#lines(text, { indent: labelWidth + 3, style }).map((line, index) => {
        const margin = (index ? "" : oneLine(label)).padStart(labelWidth);
        return `${this.paint(margin, "dim")} ${rule} ${line}`.trimEnd() + "\n";
      });
    }).join("");
  }

  /** The start of the text, on one line that fits in a table. */
  clip(text: string): string {
    const room = Math.max(NARROWEST_TEXT, Math.min(this.columns, WIDEST_PIPED_LINE) - LABEL_WIDTH - 3);
    let most = room;
    while (this.widthOf(excerpt(text, most)) > room) most--;
    return excerpt(text, most);
  }

  #lines(text: string | Span[], { indent, style }: { indent: number; style?: Style }): string[] {
    const clean = (text: string) => escapeControls(text.replaceAll("\r\n", "\n").replaceAll("\t", "  "));
    // Without colour the spans are joined first, so that nothing unsafe can form across their edges.
    const spans: Span[] = typeof text !== "string" && this.hasColour
      ? text.map(([part, style]) => [clean(part), style])
      : [[clean(plainText(text)), style]];
    const plain = plainText(spans);
    let end = 0;
    return wrap(plain.trim(), Math.max(NARROWEST_TEXT, this.columns - indent), this.widthOf).map((line) => {
      const start = plain.indexOf(line, end);
      end = start + line.length;
      return this.#paintRange(spans, start, end);
    });
  }

  #paintRange(spans: Span[], start: number, end: number): string {
    let offset = 0;
    return spans.map(([text, style]) => {
      const part = text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
      offset += text.length;
      return this.paint(part, style);
    }).join("");
  }
}

export function plainText(text: string | Span[]): string {
  return typeof text === "string" ? text : text.map(([part]) => part).join("");
}
