/** Makes text from users and from the record safe to show. */

// Control characters except newline and tab, line separators, characters that change the text direction, the two
// that XML forbids, and tag characters, which a model reads and a person does not see.
const UNSAFE =
  // deno-lint-ignore no-control-regex
  /[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufffe\uffff\u{e0000}-\u{e007f}]/gu;
/** CI runners read this as a command, anywhere in a line. */
const RUNNER_COMMAND = /(##(?:vso|teamcity)?)\[/g;

export const REDACTED = "[redacted]";

/** Writes unsafe characters as `\uXXXX`, which is also how JSON spells them. */
export function escapeControls(text: string): string {
  return text.replace(UNSAFE, unicodeEscape).replace(RUNNER_COMMAND, "$1\\u005b");
}

/** A tag character has two UTF-16 units, and each gets its own escape. */
function unicodeEscape(character: string): string {
  return character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Text that is safe to print as it is. CI runners read `::` at the start of a line as a command. */
export function escapeText(text: string): string {
  return escapeControls(text).replace(/^([^\S\n]*):(?=:)/gm, "$1\\u003a");
}

/** JSON that is safe on a terminal and parses back to the same value. */
export function safeJson(value: unknown, indent?: number): string {
  return escapeControls(JSON.stringify(value, null, indent));
}

/** `safeJson` with U+FFFD for each half of a surrogate pair, which some JSON parsers reject. */
export function wellFormedJson(value: unknown): string {
  // JSON.stringify escapes a surrogate only if it is unpaired.
  return escapeControls(
    JSON.stringify(value).replace(/(\\\\)|\\ud[89a-f]../g, (_, backslash) => backslash ?? "\ufffd"),
  );
}

/** Text on one line, so that no part of it can look like a line that the program wrote. */
export function oneLine(text: string): string {
  return escapeText(text.trim().replace(/\s+/g, " "));
}

/** The start of someone else's text, for a message. Remove the token first: half of one cannot be found. */
export function excerpt(text: string, most = 300): string {
  const line = oneLine(truncate(text.trimStart(), most * 10));
  return line.length > most ? `${truncate(line, most)}…` : line;
}

/** At most `most` UTF-16 units of the text, with no half of a surrogate pair. */
export function truncate(text: string, most: number): string {
  return text.slice(0, most).replace(/[\ud800-\udbff]$/, "").toWellFormed();
}

/** Hides a token that was typed in the wrong place, by its prefix. */
export function withoutTokens(text: string): string {
  return text.replace(/rmcp_\S+/g, REDACTED);
}

/** A value as a message shows it. */
export function quote(value: unknown): string {
  if (typeof value === "string") return excerpt(JSON.stringify(withoutTokens(value)), 80);
  if (value === undefined) return "nothing";
  if (Array.isArray(value)) return "a list";
  return value !== null && typeof value === "object" ? "an object" : excerpt(String(value), 80);
}

export function count(amount: number, noun: string): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The Latin letters that Unicode does not decompose, as they are typed on an English keyboard. */
const PLAIN_LETTERS: Record<string, string> = {
  Æ: "AE",
  Ð: "D",
  Đ: "D",
  Ħ: "H",
  Ł: "L",
  Ø: "O",
  Œ: "OE",
  Þ: "TH",
};
const UNDECOMPOSED_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");

/** For matching text as people type it: with no case, no accents, and one style of quotes and of dashes. */
export function foldText(text: string): string {
  return text.replace(/['"`´ʼ′″«»‘-‟‹›＂＇]/g, "'").replace(/[\p{Pd}−]/gu, "-")
    // Composing again keeps the marks of other scripts, such as Japanese, with their letters.
    .normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC")
    // Both, so that ß, ẞ and ss are equal, and so are the forms of sigma.
    .toLowerCase().toUpperCase()
    .replace(UNDECOMPOSED_LETTER, (letter) => PLAIN_LETTERS[letter]);
}

/** Whether there is nothing visible in the text. */
export function isBlank(text: string): boolean {
  return !/[^\s\p{Cc}\p{Cf}]/u.test(text);
}

/** Whether the value can be sent in an HTTP header as one word. */
export function isVisibleAscii(value: unknown): value is string {
  return typeof value === "string" && /^[!-~]+$/.test(value);
}
