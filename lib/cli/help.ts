/** Help, from the command table. */
import { HOSTED_URL } from "../record/access.ts";
import { TOKEN_VARIABLE, URL_VARIABLE } from "../record/access.ts";
import type { Parameter, Parameters } from "../record/parameters.ts";
import { READ_SCOPE } from "../record/access.ts";
import { COMMANDS, GLOBAL_FLAGS, SHORT_FLAGS, VERSION_FLAG } from "./command_table.ts";
import { wrap } from "./render/wrap.ts";

type Row = [term: string, meaning: string];

const ENVIRONMENT: Row[] = [
  [TOKEN_VARIABLE, `A service token (rmcp_…) with the scope ${READ_SCOPE}.`],
  [URL_VARIABLE, `Your record's address. Where it is unset: ${HOSTED_URL}`],
];

/** The help of one command, or of the program. */
export function help({ name, columns }: { name?: string; columns: number }): string {
  const width = Math.max(50, Math.min(columns, 100));
  const prose = (text: string) => text.split("\n").map((part) => wrap(part, width).join("\n")).join("\n\n");
  const list = (title: string, rows: Row[]) => rows.length ? `${title}:\n${twoColumns(rows, width)}` : "";
  const commandLines = (title: string, lines: string[]) =>
    [`${title}:`, ...lines.map((line) => `  decisionscope ${line}`.trimEnd())].join("\n");

  const command = name === undefined ? undefined : COMMANDS[name];
  const opening = command
    ? [
      prose(`${command.summary}.\n${command.details}`),
      commandLines("Usage", [usageOf(name!)]),
      list("Options", flagRows(command.flags)),
      list("Options of every command", flagRows(GLOBAL_FLAGS)),
      commandLines("Examples", command.examples.map((example) => `${name} ${example}`)),
    ]
    : [
      prose("Ask what your organization decided before you act, and follow what changes. Read-only."),
      commandLines("Usage", ["COMMAND [options]", "COMMAND --help"]),
      list("Commands", Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary])),
      list("Options", flagRows({ ...GLOBAL_FLAGS, ...VERSION_FLAG })),
      commandLines("Try it with no token", [`--demo ask ${COMMANDS.ask.examples[0]}`]),
    ];
  const stopsWhen = command ? command.stopsWhen : "a hold, or a pin that no longer stands";
  const exitCodes: Row[] = [["0", "Success."], ["1", "The operation failed."], [
    "2",
    "The command line or its input is wrong.",
  ]];
  if (stopsWhen) exitCodes.push(["3", `Do not proceed: ${stopsWhen}.`]);
  return `${
    [...opening, list("Environment", ENVIRONMENT), list("Exit codes", exitCodes)].filter(Boolean).join("\n\n")
  }\n`;
}

function usageOf(name: string): string {
  const { operand, flags } = COMMANDS[name];
  if (!operand) return `${name} [options]`;
  const value = flags[operand].choices?.join("|") ?? operand.toUpperCase();
  return `${name} ${flags[operand].required ? value : `[${value}]`} [options]`;
}

function flagRows(flags: Parameters): Row[] {
  return Object.entries(flags).map(([name, parameter]) => {
    const value = parameter.type === "boolean" ? "" : ` ${parameter.placeholder ?? name.toUpperCase()}`;
    return [`${name in SHORT_FLAGS ? `-${SHORT_FLAGS[name]}, ` : ""}--${name}${value}`, meaningOf(parameter)];
  });
}

function meaningOf({ description, choices, min, max, default: standard }: Parameter): string {
  const range = max === undefined ? "" : `; from ${min} to ${max}`;
  return [
    description,
    choices && `Values: ${choices.join(", ")}.`,
    standard !== undefined && `Default ${standard}${range}.`,
  ].filter(Boolean).join(" ");
}

function twoColumns(rows: Row[], width: number): string {
  const indent = Math.max(...rows.map(([term]) => term.length)) + 4;
  return rows.flatMap(([term, meaning]) =>
    wrap(meaning, width - indent).map((line, index) => (index ? "" : `  ${term}`).padEnd(indent) + line)
  ).join("\n");
}
