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
const MAY_HAVE_LARGE_NUMBER = /[:,[]\s*-?(\d{16}|[\d.]+e)/i;

/** For JSON that will be printed again: a number past 2^53 becomes a `JSON.rawJSON`, which keeps its digits. */
export function parseJsonForPrinting(text: string): unknown {
  return parseJson(text, MAY_HAVE_LARGE_NUMBER.test(text) ? keepDigits : undefined);
}

function keepDigits(_key: string, value: unknown, context?: { source: string }): unknown {
  const isRounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isRounded ? json.rawJSON!(context!.source) : value;
}

export function isRawJson(value: unknown): boolean {
  return json.isRawJSON?.(value) ?? false;
}

export function isNestedDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels < 0 || Object.values(value).some((item) => isNestedDeeperThan(levels - 1, item));
}
