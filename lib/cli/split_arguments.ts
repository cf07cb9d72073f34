/** The one place that uses `parseArgs`. It only splits; `parse.ts` judges, and words the messages. */
import type { Parameters } from "../record/parameters.ts";
import { SHORT_FLAGS } from "./command_table.ts";

export interface Flag {
  name: string;
  /** As it was typed, without any value. */
  typed: string;
  /** Absent where none was given, or where the next argument is another flag. */
  value?: string;
}

export async function splitArguments(
  args: string[],
  known: Parameters,
): Promise<{ flags: Flag[]; words: string[] }> {
  // node:util is slow to load, and the commonest calls have no flag for it to find.
  if (!args.some((arg) => arg.startsWith("-"))) return { flags: [], words: args };
  const { parseArgs } = await import("node:util");
  const options = Object.fromEntries(
    Object.entries(known).map(([name, { type }]) => [name, {
      type: type === "boolean" ? "boolean" as const : "string" as const,
      multiple: true,
      ...(name in SHORT_FLAGS && { short: SHORT_FLAGS[name] }),
    }]),
  );
  const { values, positionals } = parseArgs({ args, options, strict: false });
  const spelled = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);

  // parseArgs reads "-help" or "- ship it?" as a row of letters with -h among them, and drops --__proto__.
  const strays = spelled.filter((arg) => /^-[^-\d.].|^--__proto__/s.test(arg)).map(withoutValue);
  const flags = Object.entries(values).flatMap(([name, given]) => {
    const typed = spelled.map(withoutValue).includes(`--${name}`)
      ? `--${name}`
      : `-${SHORT_FLAGS[name] ?? name}`;
    const isValue = (value: unknown): value is string =>
      typeof value === "string" && (!/^-[^\d.]/.test(value) || spelled.includes(`${typed}=${value}`));
    return [given].flat().map((value) => ({ name, typed, value: isValue(value) ? value : undefined }));
  });
  return { flags: [...strays.map((typed) => ({ name: typed, typed })), ...flags], words: positionals };
}

function withoutValue(arg: string): string {
  return arg.split("=")[0];
}
