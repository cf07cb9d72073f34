/** Reads the pushes of a line that ships nothing else. */
import { partShips } from "./guard.ts";
import * as rules from "./guard_rules.ts";
import { nameOf, wholeWord } from "./rule_matching.ts";
import type { Part, Script } from "./script.ts";

export interface Push {
  part: Part;
  /** Those of git and of `push`, without the values that are words of their own. */
  options: string[];
  remote?: string;
  refs: string[];
  /** The programs that may change how it runs, such as xargs, sudo, ssh, or a shell with more arguments. */
  wrappers: string[];
  /** What in the line may change its repository or its settings. */
  redirection?: string;
  /** Whether an earlier command of the line may create its branch. */
  followsWork: boolean;
}

const TAKES_A_VALUE = wholeWord(rules.PUSH_OPTIONS_WITH_VALUES, "");
export const SHELL = wholeWord(rules.SHELLS);
const MOVING = wholeWord(`${rules.ENTERING_A_FOLDER}|${rules.RETURNING_TO_A_FOLDER}|[()]`);

/** Undefined if the line may ship anything else. */
export function pushesIn({ parts, isUnsure }: Script): Push[] | undefined {
  if (isUnsure || !parts.filter(partShips).every(isPush)) return undefined;
  const redirection = parts.map(redirectionIn).find(Boolean);
  const firstWork = parts.findIndex(isWork);
  // Each runner is read once, however many pushes it has.
  const runners = new Set(parts.flatMap((part) => part.runners));
  const wrappersByRunner = new Map(Array.from(runners, (runner) => [runner, wrappersIn(runner)]));
  return parts.flatMap((part, index) => {
    if (!isPush(part)) return [];
    const wrappers = [...part.runners, part].flatMap((own) => wrappersByRunner.get(own) ?? wrappersIn(own));
    return {
      part,
      ...readArguments(part),
      wrappers,
      redirection,
      followsWork: firstWork >= 0 && firstWork < index,
    };
  });
}

function readArguments(part: Part): Pick<Push, "options" | "remote" | "refs"> {
  const args = argumentsOf(part);
  const { options = [], operands = [] } = Object.groupBy(
    args.filter((_, index) => !TAKES_A_VALUE.test(args[index - 1] ?? "")),
    (word) => word.startsWith("-") ? "options" : "operands",
  );
  const [, remote, ...refs] = operands;
  return { options, remote, refs };
}

/** For a push, or a command that runs one. */
function wrappersIn(part: Part): string[] {
  const prefixes = ["sudo", "xargs"].filter((name) => prefixesOf(part).includes(name));
  return isPush(part) || isPlainShell(part) ? prefixes : [...prefixes, part.leading[0]];
}

function isPush(part: Part): boolean {
  return runsGit(part, "push");
}

function runsGit({ operands: [program = "", first] }: Part, subcommand: string): boolean {
  return first === subcommand && nameOf(program) === "git";
}

function redirectionIn(part: Part): string | undefined {
  if (runsGit(part, "config")) return "git config";
  // A branch may be named after such a variable.
  const words = isPush(part) ? prefixesOf(part) : part.typed;
  return words.map((word) => word.match(rules.REDIRECTING_VARIABLES)?.[0].replace("=", "")).find(Boolean);
}

/** What a push of its own still needs is no work, or the remedy for a missing branch would be given again. */
function isWork(part: Part): boolean {
  return !isPush(part) && !MOVING.test(part.leading[0]) && !isPlainShell(part);
}

/** Only a shell with no operand but its text, and nothing after that, runs the text here and as it is. */
function isPlainShell(part: Part): boolean {
  const others = [...part.words.slice(1), ...argumentsOf(part).slice(0, -1)];
  return SHELL.test(part.leading[0]) && others.every((word) => word.startsWith("-"));
}

function prefixesOf({ typed, words: [program] }: Part): string[] {
  return typed.slice(0, typed.indexOf(program));
}

function argumentsOf(part: Part): string[] {
  return part.typed.slice(prefixesOf(part).length + 1);
}
