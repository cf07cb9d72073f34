/** Every command, described once. Parsing, help and completions come from here; the code loads when it runs. */
import { CALL_OPTIONS } from "../endpoint/settings.ts";
import { TIMEOUT_SECONDS } from "../record/limits.ts";
import type { Parameters } from "../record/parameters.ts";
import { type Tool, TOOLS } from "../record/tools.ts";
import type { Invocation } from "./invocation.ts";

export interface Command {
  summary: string;
  /** What `--help` adds to the summary. */
  details: string;
  flags: Parameters;
  /** The flag whose value may stand alone, without its name. */
  operand?: string;
  /** What follows the command's name. */
  examples: string[];
  /** What exit code 3 means, for a command that has it. */
  stopsWhen?: string;
  load(): Promise<{ run(invocation: Invocation<never>): Promise<number> }>;
}

/** These work before or after any command. */
export const GLOBAL_FLAGS = {
  timeout: { ...CALL_OPTIONS.timeoutMs, ...TIMEOUT_SECONDS, placeholder: "SECONDS" },
  retries: { ...CALL_OPTIONS.retries, placeholder: "N" },
  "allow-http": CALL_OPTIONS.allowHttp,
  demo: {
    type: "boolean",
    description: "Answer from built-in sample decisions, with no token and no network.",
  },
  help: { type: "boolean", description: "Show help." },
} satisfies Parameters;

export const VERSION_FLAG = {
  version: { type: "boolean", description: "Print the version. It works only alone." },
} satisfies Parameters;

export const SHORT_FLAGS: Record<string, string> = { help: "h", version: "v" };

const QUERY = TOOLS.query_decision.parameters;

function toolCommand({ summary, description, parameters, examples }: Tool): Command {
  return {
    summary,
    details: `${description}\nThe exit code is 0 for any result. To stop on a hold, use ask or verify.`,
    flags: parameters,
    operand: Object.keys(parameters).find((name) => parameters[name].required),
    examples,
    load: () => import("./commands/tool.ts"),
  };
}

export const COMMANDS: Record<string, Command> = {
  ask: {
    summary: "Print the answer to a question, or hold",
    details:
      "Into a pipe it prints the answer's text alone. On a terminal it prints a card with the status, " +
      "owner, source, dates, rationale, conditions and earlier decisions.\n" +
      `An answer is not a yes: "Do not ship" exits 0 too. To gate an action, use pin and verify.`,
    flags: {
      ...QUERY,
      explain: { type: "boolean", description: "Print the card even into a pipe." },
      json: { type: "boolean", description: "Print the verdict as one line of JSON, for a hold too." },
    },
    operand: "question",
    examples: [
      `"Are we still shipping the new onboarding flow?"`,
      `"Who owns the pricing change?" --owner Priya --json`,
    ],
    stopsWhen: "the record holds, with the reason on stderr",
    load: () => import("./commands/ask.ts"),
  },
  ...Object.fromEntries(Object.entries<Tool>(TOOLS).map(([name, tool]) => [name, toolCommand(tool)])),
  mcp: {
    summary: "Serve the record's tools to an MCP host, on stdio",
    details: "An MCP host starts this, with the token in its environment. It lists its tools with no token " +
      "and no network, and exits at the end of its input.",
    flags: {},
    examples: ["", "--demo"],
    load: () => import("./commands/mcp.ts"),
  },
};
