/** Help, generated from the commands' definitions. */
import { HOSTED_URL, READ_SCOPE, TOKEN_VARIABLE, URL_VARIABLE } from "../settings/names.ts";
import { SHORT_FLAGS } from "../startup/command_line.ts";
import { describeSchema, type FieldSchema, rangeOf } from "../schemas/validation.ts";
import { COMMAND_GROUPS } from "./command_table.ts";
import { type Command, flagsOf, globalFlags, versionFlag } from "./context/command.ts";
import { wrap } from "./render/wrap.ts";

type Row = [term: string, meaning: string];

const EXIT_CODES: Row[] = [["0", "Success."], ["1", "The operation failed."], [
  "2",
  "The command line or its input is wrong.",
]];

/** The help of one command, or of the program. */
export function help(
  commands: Record<string, Command>,
  { name, columns }: { name?: string; columns: number },
): string {
  const width = Math.max(50, Math.min(columns, 100));
  const prose = (text: string) => text.split("\n").map((part) => wrap(part, width).join("\n")).join("\n\n");
  const list = (title: string, rows: Row[]) => rows.length ? `${title}:\n${twoColumns(rows, width)}` : "";
  const commandLines = (title: string, lines: string[]) =>
    [`${title}:`, ...lines.map((line) => `  decisionscope ${line}`.trimEnd())].join("\n");

  const nameWidth = Math.max(...Object.keys(commands).map((name) => name.length));
  const command = name === undefined ? undefined : commands[name];
  const sections = command
    ? [
      prose(`${command.summary}.\n${command.details}`),
      commandLines("Usage", usageForms(command).map((form) => `${name} ${form}[options]`)),
      list("Options", flagRows(flagsOf(command))),
      list("Options of every command", flagRows(flagsOf({ flags: globalFlags }))),
      commandLines("Examples", command.examples.map((example) => `${name} ${example}`)),
    ]
    : [
      prose("Ask what your organization decided before you act, and follow what changes. Read-only."),
      commandLines("Usage", ["COMMAND [options]", "help [COMMAND]"]),
      ...Object.entries(COMMAND_GROUPS).map(([job, group]) =>
        list(job, Object.keys(group).map((name) => [name.padEnd(nameWidth), commands[name].summary]))
      ),
      list("Options", flagRows({ ...flagsOf({ flags: globalFlags }), ...flagsOf({ flags: versionFlag }) })),
      commandLines("Try it with no token", [`--demo ask ${commands.ask.examples[0]}`]),
    ];
  const stopsWhen = command ? command.stopsWhen : "a hold, or a pin that no longer stands";
  const exitCodes: Row[] = command?.exitCodes ??
    (stopsWhen ? [...EXIT_CODES, ["3", `Do not proceed: ${stopsWhen}.`]] : EXIT_CODES);
  const whenUnset = command?.needsAddress ? "This command needs it." : `If it is unset: ${HOSTED_URL}`;
  const environment: Row[] = [
    [TOKEN_VARIABLE, `A service token (rmcp_…) with the scope ${READ_SCOPE}.`],
    [URL_VARIABLE, `Your record's address. ${whenUnset}`],
  ];
  sections.push(list("Environment", environment), list("Exit codes", exitCodes));
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

function usageForms({ operand, operandWith, flags }: Command): string[] {
  const usual = operandUsage({ operand, flags });
  return operandWith ? [usual, `--${operandWith.flag} ${operandUsage({ ...operandWith, flags })}`] : [usual];
}

function operandUsage({ operand, flags }: Pick<Command, "operand" | "flags">): string {
  if (!operand) return "";
  const { properties = {}, required } = describeSchema(flags);
  const { enum: choices, placeholder = operand.toUpperCase(), type } = properties[operand];
  const value = choices?.join("|") ?? `${placeholder}${type === "array" ? "..." : ""}`;
  return required?.includes(operand) ? `${value} ` : `[${value}] `;
}

function flagRows(fields: Record<string, FieldSchema>): Row[] {
  return Object.entries(fields).map(([name, field]) => {
    const short = name in SHORT_FLAGS ? `-${SHORT_FLAGS[name]}, ` : "";
    if (field.type === "boolean") return [`${short}--${name}`, field.description ?? ""];
    const values = (field.items ?? field).enum?.join(", ") ??
      (field.minimum === undefined ? "" : rangeOf(field));
    const meaning = [
      field.description,
      field.items && (field.items.enum ? "Put commas between them." : "Repeat the flag for each."),
      values && `Values: ${values}.`,
      "default" in field && `Default: ${field.default}.`,
    ];
    return [`--${name} ${field.placeholder ?? name.toUpperCase()}`, meaning.filter(Boolean).join(" ")];
  });
}

function twoColumns(rows: Row[], width: number): string {
  const indent = Math.max(...rows.map(([term]) => term.length)) + 4;
  return rows.flatMap(([term, meaning]) =>
    wrap(meaning, width - indent).map((line, index) => (index ? "" : `  ${term}`).padEnd(indent) + line)
  ).join("\n");
}
