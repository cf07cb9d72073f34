/**
 * Finds the files that a command line names. It runs before permissions are narrowed, so it loads no third-party
 * code, and cannot use the commands' schemas. A test checks that it agrees with them.
 */
import { parseArgs } from "node:util";

export type Access = "read" | "write";

/** For each command that takes files: its flag, or none for its positional arguments. */
export const FILE_COMMANDS = new Map<string, { flag?: string; access: Access }>([
  ["verify", { access: "read" }],
  ["pin", { flag: "file", access: "write" }],
  ["list", { flag: "log", access: "read" }],
  ["mirror", { access: "write" }],
]);

/**
 * The flags whose value could otherwise be taken for the command or for a file. `pin` and `list` take their file
 * from a flag, so their other flags need no entry.
 */
const FLAGS_WITH_VALUES = [
  "timeout",
  "retries",
  "file",
  "log",
  "format",
  "concurrency",
  "deadline",
  "since",
  "after",
  "status",
  "interval",
];

export function namedFiles(args: string[]): { command?: string; names: string[]; access: Access } {
  const options = Object.fromEntries(FLAGS_WITH_VALUES.map((name) => [name, { type: "string" as const }]));
  const { values, positionals: [command, ...operands] } = parseArgs({ args, options, strict: false });
  const rule = FILE_COMMANDS.get(command);
  if (!rule) return { names: [], access: "read" };
  const given = rule.flag ? [values[rule.flag]] : operands;
  return {
    command,
    names: given.filter((name) => typeof name === "string").filter(Boolean),
    access: rule.access,
  };
}
