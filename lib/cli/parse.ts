/** Turns the arguments into a command to run, or into a usage error that names the one at fault. */
import { type DecisionscopeError, invalidArgument } from "../support/errors.ts";
import type { Fields } from "../support/json.ts";
import { checkValue, fromText, type Parameter, type Parameters } from "../record/parameters.ts";
import { quote } from "../support/text.ts";
import { type Command, COMMANDS, GLOBAL_FLAGS, VERSION_FLAG } from "./command_table.ts";
import { nearest } from "./nearest.ts";
import { type Flag, splitArguments } from "./split_arguments.ts";

export interface Globals {
  timeout?: number;
  retries?: number;
  "allow-http"?: boolean;
  demo?: boolean;
}

export type Parsed =
  | { action: "version" }
  | { action: "help"; name?: string }
  | { action: "run"; name: string; args: Fields; globals: Globals };

export async function parse(argv: string[]): Promise<Parsed> {
  if (argv.length === 1 && (argv[0] === "-v" || argv[0] === "--version")) return { action: "version" };
  const everyFlag = Object.assign(
    {},
    GLOBAL_FLAGS,
    VERSION_FLAG,
    ...Object.values(COMMANDS).map((c) => c.flags),
  );
  const { flags, words: [name, ...operands] } = await splitArguments(argv, everyFlag);
  const command = name !== undefined && Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;

  // An unknown flag comes first: its value would be taken for the command.
  const known: Parameters = { ...GLOBAL_FLAGS, ...(command?.flags ?? everyFlag) };
  const values = valuesOf(flags, { known, name: command && name });
  if (name !== undefined && !command) throw unknownCommand(name);
  if (values.help) return { action: "help", name };
  if (!command) throw missingCommand();

  addOperand(values, { operands, name, command });
  const pick = (parameters: Parameters) =>
    Object.fromEntries(
      Object.keys(parameters).filter((key) => key in values).map((key) => [key, values[key]]),
    );
  return { action: "run", name, args: pick(command.flags), globals: pick(GLOBAL_FLAGS) };
}

export function missingCommand(): DecisionscopeError {
  return invalidArgument("No command was given", `${commandList()}. ${seeHelp()}`);
}

function valuesOf(flags: Flag[], { known, name }: { known: Parameters; name?: string }): Fields {
  const values: Fields = {};
  for (const flag of flags) {
    if (flag.name === "version") {
      throw invalidArgument(`${flag.typed} works only alone`, "Run decisionscope --version, or leave it out");
    }
    if (!Object.hasOwn(known, flag.name)) throw unknownFlag(flag, { known, name });
    const parameter = known[flag.name];
    if (flag.name in values && parameter.type !== "boolean") {
      const hint = parameter.type === "list"
        ? "Give it once, with commas between the values"
        : "Give it once";
      throw invalidArgument(`${flag.typed} was given twice`, hint);
    }
    values[flag.name] = valueOf(flag, parameter);
  }
  return values;
}

function valueOf({ typed, value }: Flag, parameter: Parameter): unknown {
  if (parameter.type === "boolean") {
    if (value === undefined) return true;
    throw invalidArgument(`${typed} takes no value`, `Give ${typed} alone, or leave it out`);
  }
  if (value === undefined) {
    const hint = `${parameter.description} Write a value that starts with a dash as ${typed}=VALUE`;
    throw invalidArgument(`${typed} needs a value`, hint);
  }
  return checkValue(fromText(value, parameter), { name: typed, parameter });
}

function addOperand(
  values: Fields,
  { operands, name, command: { operand, flags, examples } }: {
    operands: string[];
    name: string;
    command: Command;
  },
): void {
  const example = `decisionscope ${name} ${examples[0]}`.trim();
  if (operands.length > 0 && (!operand || operand in values)) {
    throw invalidArgument(
      `${name} does not take the argument ${quote(operands[0])}`,
      `For example: ${example}`,
    );
  }
  if (!operand || operand in values) return;
  if (operands.length > 1) {
    const hint = flags[operand].choices ? seeHelp(name) : `Put quotes around it, as in: ${example}`;
    throw invalidArgument(`${name} takes one ${operand}, got ${operands.length} words`, hint);
  }
  if (operands.length === 1) {
    values[operand] = checkValue(operands[0], { name: operand, parameter: flags[operand] });
  } else if (flags[operand].required) {
    throw invalidArgument(`${name} needs a ${operand}`, `For example: ${example}`);
  }
}

function unknownCommand(name: string): DecisionscopeError {
  const meant = nearest(name, Object.keys(COMMANDS));
  const hint = `${meant ? `Did you mean ${meant}?` : `${commandList()}.`} ${seeHelp()}`;
  return invalidArgument(`Unknown command ${quote(name)}`, hint);
}

function unknownFlag(
  { typed }: Flag,
  { known, name }: { known: Parameters; name?: string },
): DecisionscopeError {
  const meant = nearest(typed.replace(/^-+/, ""), Object.keys(known));
  const advice = meant
    ? `Did you mean --${meant}? `
    : /\s/.test(typed)
    ? "Put -- before text that starts with a dash. "
    : "";
  return invalidArgument(
    `Unknown option ${quote(typed)}${name ? ` for ${name}` : ""}`,
    advice + seeHelp(name),
  );
}

function commandList(): string {
  return `The commands are ${Object.keys(COMMANDS).join(", ")}`;
}

function seeHelp(name?: string): string {
  return `See decisionscope ${name ? `${name} ` : ""}--help`;
}
