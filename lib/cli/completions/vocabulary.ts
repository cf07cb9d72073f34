/** The commands and their flags, as the completion scripts need them. */
import { describeSchema, type FieldSchema } from "../../schemas/validation.ts";
import { type Command, flagsOf, globalFlags, isPath, versionFlag } from "../context/command.ts";

export interface FlagWord {
  name: string;
  summary: string;
  takesValue: boolean;
  /** Its value is several choices, with commas between them. */
  isList: boolean;
  isFile: boolean;
  choices: string[];
}

export interface Vocabulary {
  globalFlags: FlagWord[];
  /** Flags that work only without a command. */
  standaloneFlags: FlagWord[];
  commands: CommandWord[];
}

interface CommandWord {
  name: string;
  summary: string;
  flags: FlagWord[];
  operandChoices: string[];
  takesFiles?: boolean;
  /** With this flag, the operands are files. */
  filesFlag?: string;
}

export function vocabularyOf(commands: Record<string, Command>): Vocabulary {
  const help = {
    name: "help",
    summary: "Show a command's help",
    flags: [],
    operandChoices: Object.keys(commands),
  };
  return {
    globalFlags: flagWords(flagsOf({ flags: globalFlags })),
    standaloneFlags: flagWords(flagsOf({ flags: versionFlag })),
    commands: [...Object.entries(commands).map(([name, command]) => commandWord(name, command)), help],
  };
}

function commandWord(name: string, command: Command): CommandWord {
  const { summary, operand = "", operandWith } = command;
  const { properties = {} } = describeSchema(command.flags);
  return {
    name,
    summary,
    flags: flagWords(flagsOf(command)),
    operandChoices: properties[operand]?.enum ?? [],
    takesFiles: isPath(properties[operand] ?? {}),
    filesFlag: operandWith && isPath(properties[operandWith.operand]) ? `--${operandWith.flag}` : undefined,
  };
}

function flagWords(fields: Record<string, FieldSchema>): FlagWord[] {
  return Object.entries(fields).map(([name, field]) => ({
    name,
    summary: field.description?.replace(/\.( .*)?$/, "") ?? "",
    takesValue: field.type !== "boolean",
    isList: field.items?.enum !== undefined,
    isFile: isPath(field),
    choices: (field.items ?? field).enum ?? [],
  }));
}
