/** The commands and their flags, as the completion scripts need them. */
import type { FieldSchema } from "../../support/validation.ts";
import { type Command, flagsOf, globalFlags, versionFlag } from "../command.ts";

export interface FlagWord {
  name: string;
  summary: string;
  takesValue: boolean;
  /** Its value is several choices, with commas between them. */
  isList: boolean;
  choices: string[];
}

export interface Vocabulary {
  globalFlags: FlagWord[];
  /** Flags that work only without a command. */
  standaloneFlags: FlagWord[];
  commands: { name: string; summary: string; flags: FlagWord[]; operandChoices: string[] }[];
}

export function vocabularyOf(commands: Record<string, Command>): Vocabulary {
  return {
    globalFlags: flagWords(flagsOf(globalFlags)),
    standaloneFlags: flagWords(flagsOf(versionFlag)),
    commands: Object.entries(commands).map(([name, { summary, flags, operand = "" }]) => {
      const fields = flagsOf(flags);
      return { name, summary, flags: flagWords(fields), operandChoices: fields[operand]?.enum ?? [] };
    }),
  };
}

function flagWords(fields: Record<string, FieldSchema>): FlagWord[] {
  return Object.entries(fields).map(([name, field]) => ({
    name,
    summary: field.description?.replace(/\.( .*)?$/, "") ?? "",
    takesValue: field.type !== "boolean",
    isList: field.type === "array",
    choices: (field.items ?? field).enum ?? [],
  }));
}
