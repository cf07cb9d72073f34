import { isRawJson } from "../../support/json.ts";
import { REDACTED } from "../../support/text.ts";

/** Removes the token from text, or from the strings and keys of parsed JSON. */
export type Redact = <T>(value: T) => T;

/** A token shorter than this, such as "t" in a test, would otherwise be found inside ordinary words. */
const SHORTEST_DISTINCT = 8;

export function redactorFor(token: string): Redact {
  const spellings = [...new Set([token, encodeURIComponent(token)])].map((text) =>
    text.replace(/\W/g, "\\$&")
  ).join("|");
  const source = token.length < SHORTEST_DISTINCT ? `(?<!\\w)(?:${spellings})(?!\\w)` : spellings;
  const [first, every] = [new RegExp(source), new RegExp(source, "g")];

  function containsToken(value: unknown): boolean {
    if (typeof value === "string") return value.length >= token.length && first.test(value);
    if (typeof value !== "object" || value === null) return false;
    if (Array.isArray(value)) return value.some(containsToken);
    for (const key in value) {
      if (containsToken(key) || containsToken(value[key as keyof object])) return true;
    }
    return false;
  }

  function redact(value: unknown): unknown {
    if (typeof value === "string") return value.replace(every, REDACTED);
    if (typeof value !== "object" || value === null || isRawJson(value)) return value;
    if (Array.isArray(value)) return value.map(redact);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [redact(key), redact(item)]));
  }

  return <T>(value: T) => containsToken(value) ? redact(value) as T : value;
}
