import { escapeControls } from "../../support/text.ts";

/** Text as one word of a shell's command line, on one line and with no control character. */
export function shellQuote(text: string): string {
  if (/^\w[\w.:+/-]*$/.test(text)) return text;
  if (escapeControls(text) !== text || /[\n\t]/.test(text)) {
    const octal = (part: string) =>
      [...new TextEncoder().encode(part)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
    return `"$(printf '${text.replace(/[^\p{L}\p{N} .,?]/gu, octal)}')"`;
  }
  // Double quotes also work in PowerShell and cmd, as long as nothing in them is special.
  return /["$`\\!%“”„]/.test(text) ? singleQuote(text) : `"${text}"`;
}

export function singleQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
