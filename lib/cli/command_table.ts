/** Every command, described once. Parsing, help and completions come from here; the code loads when it runs. */
import { CALL_OPTIONS } from "../client/settings.ts";
import { FEED_PARAMETERS, INTERVAL } from "../feed/parameters.ts";
import { VERIFY_PARAMETERS } from "../pins/verify.ts";
import { TIMEOUT_SECONDS } from "../support/limits.ts";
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
const FEED = {
  ...FEED_PARAMETERS,
  resume: { type: "boolean", description: "Read the log so far from stdin, and go on where it ends." },
  json: { type: "boolean", description: "Print the log's lines even on a terminal." },
} satisfies Parameters;
const LOG_DETAILS =
  "On a terminal it prints a row per change. Otherwise it prints a log: a line of JSON per " +
  "change, between checkpoints. With --resume every change is in that log exactly once, wherever a run was " +
  "killed. Give a log one writer at a time.";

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
  pin: {
    summary: "Print today's answer as a pin, for verify to check later",
    details: "It prints one line for a pin file, and shows the answer on stderr. Read it: it may be a no.\n" +
      "With --refresh it reads a pin file from stdin, and prints it with today's answers. Comments stay, and " +
      "so does a pin that cannot be renewed. Never write to the file that is being read.",
    flags: {
      ...QUERY,
      question: { ...QUERY.question, required: false },
      refresh: { type: "boolean", description: "Renew the pin file on stdin." },
      "accept-all": { type: "boolean", description: "With --refresh: accept every changed answer." },
    },
    operand: "question",
    examples: [
      `"Are we shipping dark mode?" >> decisions.lock`,
      "--refresh < decisions.lock > new && mv new decisions.lock",
    ],
    stopsWhen: "the record holds, or the decision is blocked",
    load: () => import("./commands/pin.ts"),
  },
  verify: {
    summary: "Check that every pin on stdin still stands",
    details:
      "It exits 0 only if the record still gives every pinned answer, with the same conditions. Each pin " +
      "is reported as stands, changed, hold or error. Blank lines and # comments are fine; input with no pin is not.",
    flags: { json: { type: "boolean", description: "Print a line of JSON per pin." }, ...VERIFY_PARAMETERS },
    examples: ["< decisions.lock && ./deploy", "--json < decisions.lock"],
    stopsWhen: "a pin has changed, or is on hold",
    load: () => import("./commands/verify.ts"),
  },
  drain: {
    summary: "Print the changes up to now, and exit",
    details: LOG_DETAILS,
    flags: FEED,
    examples: ["--resume < changes.ndjson >> changes.ndjson", "--since 0_ > new-log.ndjson"],
    load: () => import("./commands/feed.ts"),
  },
  watch: {
    summary: "Print the changes up to now, then keep polling",
    details: `${LOG_DETAILS}\nOnce it has a first page it rides out outages, and stops only for a refused ` +
      "token or a cursor that does not advance.",
    flags: { ...FEED, interval: INTERVAL },
    examples: ["--status dropped,superseded", "--resume < changes.ndjson >> changes.ndjson"],
    load: () => import("./commands/feed.ts"),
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
  doctor: {
    summary: "Check the set-up, and say how to mend it",
    details: "It checks the address, the token's form, the connection, the token's organization and scope, " +
      "and the endpoint's tools, and shows the permissions in force. It exits 1 if any check fails.",
    flags: {},
    examples: [""],
    load: () => import("./commands/doctor.ts"),
  },
  completions: {
    summary: "Print a completion script for a shell",
    details: "Save the script where the shell looks for completions. For zsh that is a folder in fpath.",
    flags: {
      shell: { type: "string", required: true, choices: ["bash", "zsh", "fish"], description: "The shell." },
    },
    operand: "shell",
    examples: [
      "bash > ~/.local/share/bash-completion/completions/decisionscope",
      "zsh > ~/.zfunc/_decisionscope",
      "fish > ~/.config/fish/completions/decisionscope.fish",
    ],
    load: () => import("./commands/completions.ts"),
  },
};
