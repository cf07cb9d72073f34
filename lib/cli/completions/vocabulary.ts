/** The commands and their flags, as the completion scripts need them. */
import { describeSchema, type FieldSchema } from "../../support/validation.ts";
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
  commands: {
    name: string;
    summary: string;
    flags: FlagWord[];
    operandChoices: string[];
    takesFiles: boolean;
  }[];
}

export function vocabularyOf(commands: Record<string, Command>): Vocabulary {
  return {
    globalFlags: flagWords(flagsOf({ flags: globalFlags })),
    standaloneFlags: flagWords(flagsOf({ flags: versionFlag })),
    commands: Object.entries(commands).map(([name, command]) => {
      const operand = describeSchema(command.flags).properties?.[command.operand ?? ""] ?? {};
      const flags = flagWords(flagsOf(command));
      return {
        name,
        summary: command.summary,
        flags,
        operandChoices: operand.enum ?? [],
        takesFiles: isPath(operand),
      };
    }),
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
