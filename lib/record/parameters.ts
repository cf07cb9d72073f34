/** Describes an argument once, for the library, the command line, MCP and pin files to check alike. */
import { invalidArgument } from "../support/errors.ts";
import type { Fields } from "../support/json.ts";
import { MAX_TEXT_CHARACTERS } from "../support/limits.ts";
import { count, quote } from "../support/text.ts";

export interface Parameter {
  type: "string" | "integer" | "number" | "boolean" | "list";
  description: string;
  /** Stands for the value in help. */
  placeholder?: string;
  required?: boolean;
  choices?: readonly string[];
  min?: number;
  max?: number;
  /** For help alone: an argument that was left out stays out. */
  default?: number;
  /** Set where taking a blank value for an omitted one would lose data. It says what to send instead. */
  insteadOfBlank?: string;
}

export type Parameters = Record<string, Parameter>;

/** The arguments that were given, checked, in the order of `parameters`. Null counts as not given. */
export function checkArguments(parameters: Parameters, given: Fields): Fields {
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(parameters, name));
  if (unknown !== undefined) {
    const known = Object.entries(parameters).map(([name, { description }]) => `${name}: ${description}`);
    throw invalidArgument(`Unknown argument ${quote(unknown)}`, `Send only these. ${known.join(" ")}`);
  }
  const checked: Fields = {};
  for (const [name, parameter] of Object.entries(parameters)) {
    const value = given[name] ?? undefined;
    if (value !== undefined || parameter.required) checked[name] = checkValue(value, { name, parameter });
  }
  return checked;
}

/** Returns the value if the parameter takes it. `name` is what the caller knows it by. */
export function checkValue<T>(value: T, { name, parameter }: { name: string; parameter: Parameter }): T {
  if (typeof value === "string" && !value.trim()) {
    const otherwise = parameter.required ? parameter.description : "Give it a value, or leave it out";
    throw invalidArgument(`The value of ${name} is empty`, parameter.insteadOfBlank ?? otherwise);
  }
  if (typeof value === "string" && isTooLong(value)) {
    const limit = count(MAX_TEXT_CHARACTERS, "character");
    throw invalidArgument(`The value of ${name} is longer than the limit of ${limit}`, "Shorten it");
  }
  const isList = parameter.type === "list" && Array.isArray(value) && value.length > 0;
  const items: unknown[] = isList ? value : [value];
  const wrong = items.findIndex((item) => !fits(item, parameter));
  if (wrong < 0 && (isList || parameter.type !== "list")) return value;
  const message = `The value of ${name} must be ${wanted(parameter)}, got ${quote(items.at(wrong))}`;
  throw invalidArgument(message, parameter.description);
}

/** Turns typed text into the parameter's type. Text that does not convert stays, for the check to name. */
export function fromText(text: string, { type }: Parameter): unknown {
  if (type === "list" && text.trim()) return text.split(",").map((item) => item.trim());
  const isNumeric = type === "integer" || type === "number";
  return isNumeric && /^-?(\d+(\.\d*)?|\.\d+)$/.test(text.trim()) ? Number(text) : text;
}

function isTooLong(text: string): boolean {
  // A character takes one or two UTF-16 units, so only lengths between the two bounds need counting.
  if (text.length <= MAX_TEXT_CHARACTERS) return false;
  return text.length > 2 * MAX_TEXT_CHARACTERS || [...text].length > MAX_TEXT_CHARACTERS;
}

function fits(value: unknown, { type, choices, min = -Infinity, max = Infinity }: Parameter): boolean {
  if (type === "boolean") return typeof value === "boolean";
  if (type === "string" || type === "list") {
    return typeof value === "string" && (choices?.includes(value) ?? true);
  }
  if (typeof value !== "number" || (type === "integer" && !Number.isSafeInteger(value))) return false;
  return value >= min && value <= max;
}

function wanted({ type, choices, min, max }: Parameter): string {
  if (choices) return `${type === "list" ? "a list of one or more" : "one"} of ${choices.join(", ")}`;
  if (type === "string") return "text";
  if (type === "boolean") return "true or false";
  const range = max === undefined ? `${min} up` : `${min} to ${max}`;
  return `${type === "integer" ? "a whole number" : "a number"} from ${range}`;
}
