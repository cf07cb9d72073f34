import { safeJson } from "../support/text.ts";

/** So that one decision always fits, and leaves room for others. */
export const MAX_QUOTED = 800;
export const MAX_NAME = 80;

/** A JSON string on one line. It has no angle bracket, because hosts put tags around what a hook says. */
export function quoted(text: string, most = MAX_QUOTED): string {
  let body = "";
  for (const character of text.slice(0, most + 1).toWellFormed()) {
    const escaped = { "<": "\\u003c", ">": "\\u003e" }[character] ?? safeJson(character).slice(1, -1);
    if (body.length + escaped.length > most) return `"${body}" (cut short)`;
    body += escaped;
  }
  return `"${body}"`;
}
