import { MAX_NESTING } from "./limits.ts";

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The parsed value, or undefined if the text is not JSON. */
export function parseJson(text: string, reviver?: (key: string, value: unknown) => unknown): unknown {
  try {
    return JSON.parse(text, reviver);
  } catch {
    return undefined;
  }
}

// TypeScript's library does not declare these yet.
const json = JSON as { rawJSON?(source: string): unknown; isRawJSON?(value: unknown): boolean };

/** For JSON that will be printed again: a number past 2^53 becomes a `JSON.rawJSON`, which keeps its digits. */
export function parseJsonForPrinting(text: string): unknown {
  const value = parseJson(text);
  return contains(value, isRounded) ? parseJson(text, keepDigits) : value;
}

function isRounded(value: unknown): boolean {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

function keepDigits(_key: string, value: unknown, context?: { source: string }): unknown {
  return isRounded(value) ? json.rawJSON!(context!.source) : value;
}

export function isRawJson(value: unknown): boolean {
  return json.isRawJSON?.(value) ?? false;
}

export function isNestedTooDeeply(value: unknown): boolean {
  return contains(value, (_, depth) => depth > MAX_NESTING);
}

/** Whether the test holds for the value or for anything in it, down to one level past the nesting limit. */
function contains(value: unknown, test: (value: unknown, depth: number) => boolean, depth = 0): boolean {
  if (test(value, depth)) return true;
  if (typeof value !== "object" || value === null || depth > MAX_NESTING) return false;
  if (Array.isArray(value)) return value.some((item) => contains(item, test, depth + 1));
  for (const key in value) if (contains(value[key as keyof object], test, depth + 1)) return true;
  return false;
}
