/** Reads values whose shape nothing guarantees. */

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value's fields, or none if it is not an object. */
export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

/** The value, if it is text with something to read in it. */
export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && /[^\s\p{Cc}\p{Cf}]/u.test(value) ? value : undefined;
}

/** What `text` holds as JSON, or undefined if it is not JSON. */
export function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
