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
  /** Whether xargs adds operands. */
  hasHiddenOperands: boolean;
  /** A program that may run it elsewhere, or with other settings, such as ssh or sudo. */
  runner?: string;
  /** What in the line may change its repository or its settings. */
  redirection?: string;
  /** Whether an earlier command of the line may create its branch. */
  followsWork: boolean;
}

const OPTION_WITH_VALUE = wholeWord(rules.PUSH_OPTIONS_WITH_VALUES, "");
const SHELL = wholeWord(rules.SHELLS);
const MOVING = wholeWord(`${rules.ENTERING_A_FOLDER}|popd|pop-location|[()]`);

/** Undefined if the line may ship anything else. */
export function pushesIn({ parts, isUnsure }: Script): Push[] | undefined {
  if (isUnsure || !parts.filter(partShips).every(isPush)) return undefined;
  const redirection = parts.map(redirectionIn).find(Boolean);
  const firstWork = parts.findIndex(isWork);
  return parts.flatMap((part, index) =>
    isPush(part) ? { ...readPush(part), redirection, followsWork: firstWork >= 0 && firstWork < index } : []
  );
}

function readPush(part: Part): Omit<Push, "followsWork"> {
  const args = part.typed.slice(prefixesOf(part).length + 1);
  const { options = [], operands = [] } = Object.groupBy(
    args.filter((_, index) => !OPTION_WITH_VALUE.test(args[index - 1] ?? "")),
    (word) => word.startsWith("-") ? "options" : "operands",
  );
  const [, remote, ...refs] = operands;
  const prefixes = [...part.runners, part].flatMap(prefixesOf);
  const runner = part.runners.find((runner) => !isPlainShell(runner))?.leading[0] ??
    prefixes.find((word) => word === "sudo");
  return { part, options, remote, refs, hasHiddenOperands: prefixes.includes("xargs"), runner };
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
  return words.find((word) => rules.REDIRECTING_VARIABLES.test(word))?.split("=")[0];
}

/** What a push of its own still needs is no work, or the remedy for a missing branch would be given again. */
function isWork(part: Part): boolean {
  return !isPush(part) && !MOVING.test(part.leading[0]) && !isPlainShell(part);
}

/** Only a shell with no operand but its text runs that text here, and as it is. */
function isPlainShell({ leading: [program], words: [, ...args] }: Part): boolean {
  return SHELL.test(program) && args.every((word) => word.startsWith("-"));
}

function prefixesOf({ typed, words: [program] }: Part): string[] {
  return typed.slice(0, typed.indexOf(program));
}
