/** Turns a tool's arguments, as hosts send them, into what its schema expects. */
import { type Fields, parseJson } from "../support/json.ts";
import { type FieldSchema, fromText } from "../schemas/validation.ts";

/** n8n and Gemini CLI add these to a call. */
const ADDED_BY_HOSTS = ["toolCallId", "tool", "sessionId", "action", "chatInput", "wait_for_previous"];

export function normalizeArguments(given: Fields, properties: Record<string, FieldSchema>): Fields {
  // Some hosts cannot call a tool with no arguments, and invent one.
  if (Object.keys(properties).length === 0) return {};
  const args = Object.fromEntries(
    Object.entries(given)
      .map((
        [name, value],
      ) => [name, Object.hasOwn(properties, name) ? converted(value, properties[name]) : value])
      .filter(([name, value]) => !ADDED_BY_HOSTS.includes(name as string) && value !== null),
  );
  // Reading a blank cursor as "now" would silently skip changes, unless a time or a filter says where to start.
  const hasStart = Object.keys(args).some((name) => name !== "limit");
  return typeof given.since === "string" && !hasStart ? { ...args, since: given.since } : args;
}

/** Null for a value that counts as omitted. Any value may come as text, and a list as its JSON. */
function converted(given: unknown, field: FieldSchema): unknown {
  let value = given;
  if (typeof given === "string") {
    if (!given.trim()) return null;
    const list = field.type === "array" && parseJson(given);
    value = Array.isArray(list) ? list : fromText(given, field);
  }
  const isEmptyList = Array.isArray(value) && value.every((item) => item === "");
  return isEmptyList || (value === false && field.type === "boolean") ? null : value;
}
