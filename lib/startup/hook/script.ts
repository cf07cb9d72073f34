/** Reads a shell command as the parts that it runs, also through the shells that it starts. */
import * as rules from "./guard_rules.ts";
import { compileRules, containsRule, nameOf, startsWithRule, wholeWord } from "./rule_matching.ts";
import { commandOf, parseScript, type SimpleCommand, TokenBudget } from "./shell.ts";

/** A simple command, from its program on. */
export interface Part {
  /** Its words as they were typed, with any prefixes. */
  typed: string[];
  /** An option's value is a word of its own. */
  words: string[];
  /** The name of the program, and its arguments without the known options. */
  leading: string[];
  /** The program, and the words that are neither options nor the values of known options. */
  operands: string[];
  /** The words of the command that feeds it through xargs. */
  piped: string[];
  outputs: string[];
  isHarmless: boolean;
  /** The commands in whose text it stands, as in `sh -c`, outermost first. */
  runners: Part[];
}

export interface Script {
  /** In the order in which they run, with those that a shell in the script would run. */
  parts: Part[];
  /** Whether some of the text could not be read, and so may hide a command. */
  isUnsure: boolean;
}

const MAX_NESTED_SHELLS = 4;

const HARMLESS = compileRules(rules.HARMLESS);
const PREFIX = wholeWord(rules.PREFIXES);
const RUNNING_PROGRAMS = compileRules(rules.RUNNING_PROGRAMS);
const RUNNING_TEXT = compileRules(rules.RUNNING_TEXT);
const EVALUATING = wholeWord(rules.EVALUATING);
const OPTION_WITH_VALUE = wholeWord(rules.OPTIONS_WITH_VALUES, "");
const KNOWN_OPTION = wholeWord(`${rules.OPTIONS_WITH_VALUES}|${rules.OPTIONS_WITHOUT_VALUES}`, "");
const [SUBSHELL_START, SUBSHELL_END] = ["(", ")"].map((word) => partOf(commandOf(word), []));

export function readScript(text: string, budget = new TokenBudget(), runners: Part[] = []): Script {
  if (runners.length > MAX_NESTED_SHELLS) return { parts: [], isUnsure: true };
  const { commands, isUnsure } = parseScript(text, budget);
  const script: Script = { parts: [], isUnsure };
  for (const command of commands) {
    const part = partOf(command, runners);
    script.parts.push(part);
    if (part.isHarmless || !containsRule(command.words, RUNNING_TEXT)) continue;

    const { inputs, pipedFrom = commandOf() } = command;
    const piped = [pipedFrom.words.slice(1).join(" "), ...pipedFrom.inputs];
    const texts = [...part.words.filter(isScript), ...inputs, ...piped].filter(Boolean);
    part.words = part.words.filter((word) => !isScript(word));
    for (const inner of texts.map((text) => readScript(text, budget, [...runners, part]))) {
      script.isUnsure ||= inner.isUnsure;
      const parts = EVALUATING.test(part.leading[0])
        ? inner.parts
        : [SUBSHELL_START, ...inner.parts, SUBSHELL_END];
      for (const innerPart of parts) script.parts.push(innerPart);
    }
  }
  return script;
}

function partOf(command: SimpleCommand, runners: Part[]): Part {
  const start = command.words.findIndex((word) => !PREFIX.test(word));
  const words = start < 0 ? [] : command.words.slice(start).flatMap(splitOption);
  const [program = "", ...args] = words.filter((_, index) =>
    index < 2 || !OPTION_WITH_VALUE.test(words[index - 1])
  );

  const leading = [nameOf(program), ...args.filter((word) => !KNOWN_OPTION.test(word))];
  const isHarmless = startsWithRule(leading, HARMLESS) &&
    !containsRule(words, RUNNING_PROGRAMS);
  const piped = command.words.includes("xargs") ? command.pipedFrom?.words ?? [] : [];
  const operands = [program, ...args.filter((word) => !word.startsWith("-"))];
  const { words: typed, outputs } = command;
  return { typed, words, leading, operands, piped, outputs, isHarmless, runners };
}

function splitOption(word: string): string[] {
  const [, option, value] = word.match(/^(-[^=]+)=([^]*)/) ?? word.match(/^(-C)([./][^]*)/) ?? [];
  return option ? [option, value] : [word];
}

function isScript(word: string): boolean {
  return /^\$|[\s;&|>]/.test(word);
}
