/** The one place that uses `parseArgs`. */
import type { Parameters } from "../record/parameters.ts";
import { SHORT_FLAGS } from "./command_table.ts";

export interface Flag {
  name: string;
  /** As it was typed, without any value. */
  typed: string;
  value?: string;
  /** Whether the value came after `=`. */
  isInline?: boolean;
}

export async function tokenize(
  args: string[],
  known: Parameters,
): Promise<{ flags: Flag[]; words: string[] }> {
  // node:util is slow to load, and the commonest calls have no flag for it to find.
  if (!args.some((arg) => arg.startsWith("-"))) return { flags: [], words: args };
  const { parseArgs } = await import("node:util");
  const options = Object.fromEntries(
    Object.entries(known).map(([name, { type }]) => [name, {
      type: type === "boolean" ? "boolean" as const : "string" as const,
      ...(name in SHORT_FLAGS && { short: SHORT_FLAGS[name] }),
    }]),
  );
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const flags = tokens.filter((token) => token.kind === "option").map(
    ({ name, index, value, inlineValue }) => {
      const [typed] = args[index].split("=");
      // A word such as "-help" or "- ship it?" is one unknown flag, not a row of letters with -h among them.
      return { name: /^-[^-]./s.test(args[index]) ? typed : name, typed, value, isInline: inlineValue };
    },
  );
  return { flags, words: positionals };
}
