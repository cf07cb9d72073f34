/** Validates input against a zod schema, with a message that says what was expected and what arrived. */
import * as z from "zod";
import { invalidArgument } from "../support/errors.ts";
import { isFields } from "../support/json.ts";
import { MAX_TEXT_CHARACTERS } from "../support/limits.ts";
import { count, quote } from "../support/text.ts";

/** The part of JSON Schema that messages, help and completions use. */
export interface FieldSchema {
  type?: string;
  description?: string;
  /** Stands for the value in help. */
  placeholder?: string;
  enum?: string[];
  minimum?: number;
  maximum?: number;
  default?: unknown;
  items?: FieldSchema;
  properties?: Record<string, FieldSchema>;
  required?: string[];
}

export function describeSchema(schema: z.ZodType): FieldSchema {
  return z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) as FieldSchema;
}

export const textSchema = z.string().regex(/\S/, "is empty").refine(
  // The limit counts characters, and one character can take two UTF-16 units.
  (text) => [...text.slice(0, 2 * MAX_TEXT_CHARACTERS + 1)].length <= MAX_TEXT_CHARACTERS,
  `is longer than the limit of ${count(MAX_TEXT_CHARACTERS, "character")}`,
);

export function functionSchema<T>(): z.ZodType<T> {
  return z.custom<T>((value) => typeof value === "function", "must be a function");
}

/** Replaces zod's own messages, so that an issue has a real one only if its schema gave it one. */
const NO_MESSAGE = "(no message)";

interface Wording {
  /** What the keys of the object are called. */
  noun?: string;
  /** The name by which the user knows a field. */
  label?(path: string[]): string;
  hint?: string;
}

export function validate<T>(schema: z.ZodType<T>, value: unknown, wording: Wording = {}): T {
  const { data, error } = schema.safeParse(value, { error: () => ({ message: NO_MESSAGE }) });
  if (!error) return data;

  const { noun = "argument", label = (path) => path.join(".") } = wording;
  const issue = error.issues.find(({ code }) => code === "unrecognized_keys") ?? error.issues[0];
  const path = issue.path.map(String);
  let [field, got] = [describeSchema(schema), value];
  let description;
  for (const key of path) {
    field = field.items ?? field.properties?.[key] ?? {};
    description = field.description ?? description;
    got = Object(got)[key];
  }

  const names = `The ${noun}s are: ${Object.keys(field.properties ?? {}).join(", ")}`;
  if (issue.code === "unrecognized_keys") {
    throw invalidArgument(`Unknown ${noun} ${quote(issue.keys[0])}`, wording.hint ?? names);
  }
  const problem = issue.message === NO_MESSAGE ? `must be ${expected(field)}` : issue.message;
  const subject = path.length > 0 ? `The value of ${label(path)}` : `The ${noun}s`;
  throw invalidArgument(
    `${subject} ${problem}${problem.startsWith("must") ? `, got ${quote(got)}` : ""}`,
    wording.hint ?? description ?? (field.properties ? names : "Correct it, or leave it out"),
  );
}

/** JavaScript callers and MCP hosts pass null for "not given". */
export function withoutNulls(value: unknown): unknown {
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null && item !== undefined));
}

export function validateOptions<T>(schema: z.ZodType<T>, options: unknown): T {
  return validate(schema, withoutNulls(options), { noun: "option" });
}

/** Converts typed text to the field's type. Text that does not convert is kept, so that validation can quote it. */
export function fromText(text: string, { type, items }: FieldSchema): unknown {
  // In free text, such as a name, a comma is part of the value.
  if (type === "array") return items?.enum ? text.split(",").map((item) => item.trim()) : [text];
  if (type === "boolean" && /^(true|false)$/i.test(text.trim())) return /true/i.test(text);
  const isNumeric = type === "integer" || type === "number";
  return isNumeric && /^-?(\d+(\.\d*)?|\.\d+)$/.test(text.trim()) ? Number(text) : text;
}

export function rangeOf({ minimum, maximum = Infinity }: FieldSchema): string {
  return maximum >= Number.MAX_SAFE_INTEGER ? `from ${minimum} up` : `from ${minimum} to ${maximum}`;
}

function expected(field: FieldSchema): string {
  if (field.enum) return `one of ${field.enum.join(", ")}`;
  if (field.type === "integer") return `a whole number ${rangeOf(field)}`;
  if (field.type === "number") return `a number ${rangeOf(field)}`;
  return { string: "text", boolean: "true or false", array: "a list" }[String(field.type)] ?? "an object";
}
