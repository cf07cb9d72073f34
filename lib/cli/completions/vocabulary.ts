/** The command table, as the three shells need it. */
import type { Parameters } from "../../record/parameters.ts";
import { COMMANDS, GLOBAL_FLAGS, VERSION_FLAG } from "../command_table.ts";

export interface FlagWord {
  name: string;
  summary: string;
  takesValue: boolean;
  /** Its value is several choices, with commas between them. */
  isList: boolean;
  choices: readonly string[];
}

function flagWords(flags: Parameters): FlagWord[] {
  return Object.entries(flags).map(([name, { description, type, choices = [] }]) => ({
    name,
    summary: description.replace(/\.( .*)?$/, ""),
    takesValue: type !== "boolean",
    isList: type === "list",
    choices,
  }));
}

export const globalFlags = flagWords(GLOBAL_FLAGS);
export const aloneFlags = flagWords(VERSION_FLAG);

export const commands = Object.entries(COMMANDS).map(([name, { summary, flags, operand }]) => ({
  name,
  summary,
  flags: flagWords(flags),
  operandChoices: (operand && flags[operand].choices) || [],
}));
