/**
 * Finds the files that a command line names. It runs before permissions are narrowed, so it loads no third-party
 * code, and cannot use the commands' schemas. A test checks that it agrees with them.
 */
import { parseArgs } from "node:util";
import type { Access } from "../files/paths.ts";

export interface NamedFiles {
  command?: string;
  names: string[];
  access: Access;
  /** Whether the names are pin files or patterns, which are all read before permissions are narrowed. */
  isPinSet: boolean;
  /** The flags, unchecked. */
  values: Record<string, unknown>;
}

/** The flags whose value could otherwise be taken for the command or for a file. */
const FLAGS_WITH_VALUES = (
  "timeout retries file log format concurrency deadline since after status interval guard " +
  "question type owner area surface expect"
).split(" ");

export function namedFiles(args: string[]): NamedFiles {
  const options = Object.fromEntries(FLAGS_WITH_VALUES.map((name) => [name, { type: "string" as const }]));
  const { values, positionals: [command, ...operands] } = parseArgs({ args, options, strict: false });
  function naming(given: unknown[], access: Access, isPinSet = false): NamedFiles {
    const names = given.filter((name) => typeof name === "string").filter(Boolean);
    return { command, names, access, isPinSet, values };
  }
  switch (command) {
    case "verify":
      return naming(operands, "read", true);
    case "hook":
      return naming(operands.length > 0 ? operands : ["decisions.lock"], "read", true);
    case "pin":
      return values.refresh
        ? naming([values.file, ...operands], "write", true)
        : naming([values.file], "write");
    case "list":
      return naming([values.log], "read");
    case "mirror":
      return naming(operands, "write");
    default:
      return naming([], "read");
  }
}
