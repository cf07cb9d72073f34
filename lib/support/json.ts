import { MAX_NESTING } from "./limits.ts";

export const TOO_DEEP = `is nested more than ${MAX_NESTING} levels deep`;

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The parsed value, or undefined if the text is not JSON, or is nested too deeply. */
export function parseJson(text: string, reviver?: (key: string, value: unknown) => unknown): unknown {
  try {
    return isNestedTooDeeply(text) ? undefined : JSON.parse(text, reviver);
  } catch {
    return undefined;
  }
}

// TypeScript's library does not declare these yet.
const json = JSON as { rawJSON?(source: string): unknown; isRawJSON?(value: unknown): boolean };

/** For JSON that will be printed again: a number past 2^53 becomes a `JSON.rawJSON`, which keeps its digits. */
export function parseJsonForPrinting(text: string): unknown {
  const value = parseJson(text);
  return hasRoundedNumber(value) ? parseJson(text, keepDigits) : value;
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

function hasRoundedNumber(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return isRounded(value);
  if (Array.isArray(value)) return value.some(hasRoundedNumber);
  for (const key in value) if (hasRoundedNumber(value[key as keyof object])) return true;
  return false;
}

/** It looks at the text, because parsing 30 MB of nested brackets takes 1.5 GB. */
export function isNestedTooDeeply(text: string): boolean {
  if (text.length <= MAX_NESTING || !/^\s*[[{]/.test(text)) return false;
  for (let index = 0, depth = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') index = endOfString(text, index);
    else if (character === "]" || character === "}") depth--;
    else if ((character === "[" || character === "{") && ++depth > MAX_NESTING) return true;
  }
  return false;
}

function endOfString(text: string, start: number): number {
  let index = start + 1;
  while (index < text.length && text[index] !== '"') index += text[index] === "\\" ? 2 : 1;
  return index;
}
