/**
 * `JSON.parse` rounds integers past 2^53, and moves keys such as "2026" to the front. A decision's `context`
 * may hold both. Here they parse to the usual values, which `JSON.stringify` writes back as they came.
 */
import { invalidReply } from "../../support/errors.ts";
import { type Fields, jsonOf } from "../../support/json.ts";
import { MAX_NESTING } from "../../support/limits.ts";

type Reviver = (this: object, key: string, value: unknown, context?: { source?: string }) => unknown;

// Node 20 has no rawJSON, and gives a reviver no source; there large integers stay rounded.
const { rawJSON } = JSON as { rawJSON?: (source: string) => unknown };

/** Put before a key made of digits, so that it parses as an ordinary key and keeps its place. */
const MARK = "\uffff";

/** What `text` holds, or undefined if it is not JSON. */
export function parseVerbatim(text: string): unknown {
  const value = jsonOf(text);
  return isAltered(value, 0) ? parseWithSpelling(text) : value;
}

function isRounded(value: unknown): boolean {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

function isAltered(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return isRounded(value);
  if (depth > MAX_NESTING) throw invalidReply(`The reply is nested more than ${MAX_NESTING} levels deep`);
  let altered = false;
  if (Array.isArray(value)) {
    for (const item of value) altered = isAltered(item, depth + 1) || altered;
    return altered;
  }
  for (const key in value) {
    const first = key.charCodeAt(0);
    const startsWithDigit = first >= 0x30 && first <= 0x39;
    altered = isAltered((value as Fields)[key], depth + 1) || startsWithDigit || altered;
  }
  return altered;
}

function parseWithSpelling(text: string): unknown {
  const digitsByHolder = new Map<unknown, Map<string, unknown>>();
  const unmarked = (key: string) => key.replace(/^\uffff(?=\d+$)/, "");

  const revive: Reviver = function (key, value, context) {
    if (isRounded(value) && rawJSON && context?.source) {
      digitsByHolder.set(
        this,
        (digitsByHolder.get(this) ?? new Map()).set(unmarked(key), rawJSON(context.source)),
      );
    }
    if (typeof value !== "object" || value === null) return value;
    const digits = digitsByHolder.get(value);
    if (!digits && !Object.keys(value).some((key) => key.startsWith(MARK))) return value;
    const entries = Object.entries(value).map(([key, item]) => [unmarked(key), item] as const);
    const parsed = Array.isArray(value) ? value : Object.fromEntries(entries);
    return withSpelling(parsed, { order: entries.map(([key]) => key), digits });
  };
  return JSON.parse(text.replace(/([{,]\s*")(?=\d+"\s*:)/g, `$1${MARK}`), revive);
}

function withSpelling(parsed: object, spelling: { order: string[]; digits?: Map<string, unknown> }): object {
  if (Object.hasOwn(parsed, "toJSON")) return parsed;
  const asItCame = new Proxy(parsed, {
    ownKeys: (target) => [...new Set([...spelling.order, ...Reflect.ownKeys(target)])],
    get(target, key: string) {
      const value = Reflect.get(target, key);
      return (isRounded(value) && spelling.digits?.get(key)) || value;
    },
  });
  return Object.defineProperty(parsed, "toJSON", { value: () => asItCame });
}
