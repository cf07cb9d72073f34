/** Checks the command line's parts against the command's schema. A usage error names the wrong argument. */
import type { CommandLine, Flag } from "../startup/command_line.ts";
import { closestName } from "../support/closest_name.ts";
import { type DecisionscopeError, invalidArgument } from "../support/errors.ts";
import type { Fields } from "../support/json.ts";
import { quote } from "../support/text.ts";
import { describeSchema, type FieldSchema, fromText, validate } from "../schemas/validation.ts";
import { COMMANDS } from "./command_table.ts";
import { type Command, type Context, flagFields, flagsOf, globalFlags, isPath } from "./context/command.ts";

export type Request =
  | { action: "version" }
  | { action: "help"; name?: string; isMistake?: boolean }
  | { action: "run"; command: Command; args: unknown; globals: Context["globals"] };

type Known = Record<string, FieldSchema>;

export async function checkCommandLine({ command: name, operands, flags }: CommandLine): Promise<Request> {
  const isVersion = flags.length === 1 && flags[0].name === "version" && flags[0].value === undefined;
  if (isVersion && name === undefined) return { action: "version" };
  const globalFields = flagsOf({ flags: globalFlags });
  const command = name !== undefined && Object.hasOwn(COMMANDS, name)
    ? (await COMMANDS[name]()).default
    : undefined;

  // These are checked first, because an unknown flag's value would be taken for the command.
  const leading = flags.filter((flag) => flag.isBeforeCommand && (!command || flag.isInline === false));
  const { help } = readFlags(leading, globalFields);
  if (name === "help") return helpAbout(operands[0]);
  if (name === undefined) {
    if (help) return { action: "help" };
    throw invalidArgument("No command was given", `${commandList()}. ${seeHelp()}`);
  }
  if (!command) throw unknownCommand(name);

  const schema = describeSchema(command.flags);
  const { properties = {} } = schema;
  const known = { ...globalFields, ...flagFields(schema, command.operand) };
  const values = readFlags(flags, known, name);
  const { operandWith } = command;
  const operand = operandWith && values[operandWith.flag] ? operandWith.operand : command.operand;
  // `verify decisions.lock -h && ./deploy` must not pass unchecked.
  const namesFiles = operands.length > 0 && isPath(properties[operand ?? ""] ?? {});
  if (values.help) return { action: "help", name, isMistake: namesFiles };

  addOperands(values, operands, { name, command: { ...command, operand }, schema });
  const label = ([key]: string[]) => key === operand ? key : `--${key}`;
  const own = Object.fromEntries(Object.entries(values).filter(([key]) => key in properties));
  const globals = validate(globalFlags, values, { label });
  return { action: "run", command, args: validate(command.flags, own, { label }), globals };
}

function helpAbout(name: string | undefined): Request {
  if (name === undefined || name === "help") return { action: "help" };
  if (!Object.hasOwn(COMMANDS, name)) throw unknownCommand(name);
  return { action: "help", name };
}

function addOperands(
  values: Fields,
  operands: string[],
  { name, command: { operand, examples }, schema }: { name: string; command: Command; schema: FieldSchema },
): void {
  const { properties = {}, required = [] } = schema;
  const example = `For example: decisionscope ${name} ${examples[0]}`.trim();
  if (operands.length === 0) {
    if (operand && required.includes(operand) && !(operand in values)) {
      throw invalidArgument(`${name} needs a ${operand}`, example);
    }
    return;
  }
  if (!operand || operand in values) {
    throw invalidArgument(`${name} does not take the argument ${quote(operands[0])}`, example);
  }
  const takesMany = properties[operand].type === "array";
  if (operands.length > 1 && !takesMany) {
    const fileFlag = Object.keys(properties).find((key) =>
      key in flagFields(schema, operand) && isPath(properties[key])
    );
    const fileAdvice = fileFlag ? ` Name one file at a time, with --${fileFlag}.` : "";
    const hint = properties[operand].enum
      ? example
      : `Put quotes around text with spaces.${fileAdvice} ${example}`;
    throw invalidArgument(`${name} takes one ${operand}, got ${operands.length} arguments`, hint);
  }
  values[operand] = takesMany ? operands : operands[0];
}

function readFlags(flags: Flag[], known: Known, command?: string): Fields {
  const values: Fields = {};
  for (const { name, typed, value, isInline } of flags) {
    if (name === "version") {
      throw invalidArgument(
        `${typed} cannot be combined with other arguments`,
        "Run decisionscope --version, or leave it out",
      );
    }
    if (!Object.hasOwn(known, name)) throw unknownFlag(typed, known, command);

    const field = known[name];
    if (field.type === "boolean") {
      if (value !== undefined) {
        throw invalidArgument(`${typed} takes no value`, `Give ${typed} alone, or leave it out`);
      }
      values[name] = true;
    } else if (value === undefined || (!isInline && /^-[^\d.]/.test(value))) {
      const hint = `${field.description} Write a value that starts with a dash as ${typed}=VALUE`;
      throw invalidArgument(`${typed} needs a value`, hint);
    } else if (field.type === "array" && !field.items?.enum) {
      values[name] = [values[name] ?? [], value].flat();
    } else if (name in values) {
      const hint = field.type === "array" ? "Give it once, with commas between the values" : "Give it once";
      throw invalidArgument(`${typed} was given twice`, hint);
    } else values[name] = fromText(value, field);
  }
  return values;
}

function unknownCommand(name: string): DecisionscopeError {
  const meant = /\s/.test(name) ? "ask, followed by that question" : closestName(name, Object.keys(COMMANDS));
  const hint = `${meant ? `Did you mean ${meant}?` : `${commandList()}.`} ${seeHelp()}`;
  return invalidArgument(`Unknown command ${quote(name)}`, hint);
}

function unknownFlag(typed: string, known: Known, command?: string): DecisionscopeError {
  const meant = closestName(typed.replace(/^-+/, ""), Object.keys(known));
  const advice = [
    meant && `Did you mean --${meant}?`,
    /\s/.test(typed) && "Put -- before text that starts with a dash.",
    !command && "A command's own options go after its name.",
    `The options are ${Object.keys(known).map((name) => `--${name}`).join(", ")}.`,
  ].find(Boolean);
  const message = `Unknown option ${quote(typed)}${command ? ` for ${command}` : ""}`;
  return invalidArgument(message, `${advice} ${seeHelp(command)}`);
}

function commandList(): string {
  return `The commands are ${Object.keys(COMMANDS).join(", ")}`;
}

function seeHelp(command?: string): string {
  return `See decisionscope ${command ? `${command} ` : ""}--help`;
}
