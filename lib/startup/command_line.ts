/** Splits the command line into its parts, once. The commands' schemas check those parts later. */
import { parseArgs } from "node:util";

/** Only these take the next argument as their value. A test compares the list with the commands' schemas. */
export const FLAGS_WITH_VALUES = [
  "after",
  "area",
  "concurrency",
  "deadline",
  "expect",
  "file",
  "format",
  "guard",
  "interval",
  "limit",
  "log",
  "owner",
  "question",
  "retries",
  "search",
  "shell",
  "since",
  "status",
  "surface",
  "timeout",
  "type",
];

export const SHORT_FLAGS: Record<string, string> = { help: "h", version: "v" };

export interface Flag {
  name: string;
  /** As the user wrote it, without any value. */
  typed: string;
  value?: string;
  /** Whether the value came after an equals sign. */
  isInline?: boolean;
  isBeforeCommand?: boolean;
}

export interface CommandLine {
  command?: string;
  operands: string[];
  flags: Flag[];
}

export function tokenize(args: string[]): CommandLine {
  const options = Object.fromEntries([
    ...FLAGS_WITH_VALUES.map((name) => [name, { type: "string" }]),
    ...Object.entries(SHORT_FLAGS).map(([name, short]) => [name, { type: "boolean", short }]),
  ]);
  // Not strict, because our own messages can suggest a fix.
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const commandIndex = tokens.find(({ kind }) => kind === "positional")?.index ?? args.length;

  const flags = tokens.filter((token) => token.kind === "option").map((token): Flag => {
    const [typed] = args[token.index].split("=");
    return {
      // parseArgs splits "-help" into -h, -e, -l and -p, but it is one unknown flag.
      name: typed === token.rawName ? token.name : typed,
      typed,
      value: token.value,
      isInline: token.inlineValue,
      isBeforeCommand: token.index < commandIndex,
    };
  });
  const [command, ...operands] = positionals;
  return { command, operands, flags };
}

export function findFlag({ flags }: CommandLine, name: string): Flag | undefined {
  return flags.find((flag) => flag.name === name);
}
