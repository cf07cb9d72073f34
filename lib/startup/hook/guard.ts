/** Judges a shell command by the rules in `guard_rules.ts`. Where it is unsure, the command counts as shipping. */
import * as rules from "./guard_rules.ts";
import { commandOf, parseScript, type SimpleCommand, TokenBudget } from "./shell.ts";

/** A simple command, from its program on. */
export interface Part {
  /** An option's value is a word of its own. */
  words: string[];
  /** The words that are not options, or the values of known ones. */
  operands: string[];
  /** The words of the command that feeds it through xargs. */
  piped: string[];
  outputs: string[];
  isHarmless: boolean;
}

export interface Script {
  /** In the order in which they run, with those that a shell in the script would run. */
  parts: Part[];
  isUnsure: boolean;
}

const MAX_NESTED_SHELLS = 4;

export const wholeWord = (source: string, flags = "i") => new RegExp(`^(?:${source})$`, flags);
const compile = (rows: string[]) => rows.map((row) => row.split(" ").map((word) => wholeWord(word)));
const SHIPPING = compile(rules.SHIPPING);
const HARMLESS = compile(rules.HARMLESS);
const CHANGING_FILES = compile(rules.CHANGING_FILES);
const PREFIX = wholeWord(rules.PREFIXES);
const RUNNING_PROGRAMS = compile(rules.RUNNING_PROGRAMS);
const RUNNING_TEXT = compile(rules.RUNNING_TEXT);
const OPTION_WITH_VALUE = wholeWord(rules.OPTIONS_WITH_VALUES, "");
const KNOWN_OPTION = wholeWord(`${rules.OPTIONS_WITH_VALUES}|${rules.OPTIONS_WITHOUT_VALUES}`, "");
const [SUBSHELL_START, SUBSHELL_END] = ["(", ")"].map((word) => partOf(commandOf(word)));

/** A team's own `--guard`. A command may have several lines, and ^ should match the start of each. */
export function compileGuard(source: string): RegExp {
  return new RegExp(source, "m");
}

export function readScript(text: string, budget = new TokenBudget(), depth = 0): Script {
  if (depth > MAX_NESTED_SHELLS) return { parts: [], isUnsure: true };
  const { commands, isUnsure } = parseScript(text, budget);
  const script: Script = { parts: [], isUnsure };
  for (const command of commands) {
    const part = partOf(command);
    script.parts.push(part);
    if (part.isHarmless || !hasRule(command.words, RUNNING_TEXT)) continue;

    const { inputs, pipedFrom = commandOf() } = command;
    const piped = [pipedFrom.words.slice(1).join(" "), ...pipedFrom.inputs];
    const texts = [...part.words.filter(isScript), ...inputs, ...piped].filter(Boolean);
    part.words = part.words.filter((word) => !isScript(word));
    for (const inner of texts.map((text) => readScript(text, budget, depth + 1))) {
      script.isUnsure ||= inner.isUnsure;
      for (const innerPart of [SUBSHELL_START, ...inner.parts, SUBSHELL_END]) {
        script.parts.push(innerPart);
      }
    }
  }
  return script;
}

export function ships({ parts, isUnsure }: Script): boolean {
  return isUnsure || parts.some((part) => {
    const { isHarmless, words: [program = "", next] } = part;
    // PowerShell's assignments start with a variable too.
    const isUnknownProgram = /^\$\w+$/.test(nameOf(program)) && program !== "$_" && next !== "=";
    return !isHarmless && (isUnknownProgram || shippingWords(part).length > 0 || matchesRule(part, SHIPPING));
  });
}

/** The programs, subcommands and tasks whose names say that they ship something. */
export function shippingWords({ words, isHarmless }: Part): string[] {
  return isHarmless ? [] : words.filter((word, index) => {
    if (word.startsWith("-") || rules.TEST_NAME.test(nameOf(word))) return false;
    const isProgram = index === 0 || /\.(sh|ps1|py|rb|[cm]?[jt]s)$/.test(word);
    const isInDeployFolder = isProgram && /^deploy/i.test(word.split(/[\\/]/).at(-2) ?? "");
    return isInDeployFolder || rules.SHIPPING_NAMES.some((pattern) => pattern.test(nameOf(word)));
  });
}

export function changesPins({ parts }: Script, isPinFile: (name: string) => boolean): boolean {
  // The commas are what is left of braces, as in decisions.lock{,.old}.
  const namesPinFile = (words: string[]) => words.some((word) => nameOf(word).split(",").some(isPinFile));
  return parts.some((part) =>
    namesPinFile(part.outputs) ||
    (namesPinFile([...part.words, ...part.piped]) && matchesRule(part, CHANGING_FILES)) || runsPin(part)
  );
}

function runsPin({ words, operands, isHarmless }: Part): boolean {
  for (const word of words.slice(words.indexOf("pin") + 1)) {
    // After this, even --help is a question.
    if (word === "--") break;
    if (word === "--help" || word === "-h") return false;
  }
  return (isHarmless ? operands.slice(0, 2) : operands)
    .some((word, index) => word === "pin" && /decisionscope/i.test(operands[index - 1] ?? ""));
}

function partOf(command: SimpleCommand): Part {
  const start = command.words.findIndex((word) => !PREFIX.test(word));
  const words = start < 0 ? [] : command.words.slice(start).flatMap(splitOption);
  const [program = "", ...args] = words.filter((_, index) =>
    index < 2 || !OPTION_WITH_VALUE.test(words[index - 1])
  );

  const leading = [nameOf(program), ...args.filter((word) => !KNOWN_OPTION.test(word))];
  const isHarmless =
    HARMLESS.some((rule) => rule.every((pattern, index) => pattern.test(leading[index] ?? ""))) &&
    !hasRule(words, RUNNING_PROGRAMS);
  const piped = command.words.includes("xargs") ? command.pipedFrom?.words ?? [] : [];
  const operands = [program, ...args.filter((word) => !word.startsWith("-"))];
  return { words, operands, piped, outputs: command.outputs, isHarmless };
}

/** The arguments of a harmless program cannot start a rule. */
function matchesRule({ words, isHarmless }: Part, ruleList: RegExp[][]): boolean {
  return hasRule(words, isHarmless ? ruleList.filter(([first]) => first.test(nameOf(words[0]))) : ruleList);
}

/** Whether the words have those of a rule, in order. */
function hasRule(words: string[], ruleList: RegExp[][]): boolean {
  const names = words.map(nameOf);
  return ruleList.some((rule) => {
    let matched = 0;
    for (const name of names) {
      if (rule[matched]?.test(name)) matched++;
    }
    return matched === rule.length;
  });
}

function splitOption(word: string): string[] {
  const [, option, value] = word.match(/^(-[^=]+)=([^]*)/) ?? word.match(/^(-C)([./][^]*)/) ?? [];
  return option ? [option, value] : [word];
}

function isScript(word: string): boolean {
  return /^\$|[\s;&|>]/.test(word);
}

/** A word without its folders, its Windows extension, and PowerShell's braces. A sentence has no name. */
function nameOf(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1);
  return /\s/.test(name) ? "" : name.replace(/[{}]|\.(exe|cmd|bat)$/gi, "");
}
