/** Recognizes a line that ships nothing but plain pushes, and that cannot change what they send. */
import { ENTERS } from "./command_folders.ts";
import { partShips } from "./guard.ts";
import * as rules from "./guard_rules.ts";
import { compileRules, nameOf, startsWithRule, wholeWord } from "./rule_matching.ts";
import type { Part, Script } from "./script.ts";

/** What follows `git push`, apart from the options that change nothing about what it sends. */
export type Push = [remote?: string, ref?: string];

const PLAIN_OPTION =
  /^(-[ufqv]+|--(set-upstream|force|quiet|verbose|force-if-includes|no-verify|force-with-lease(=[\w./:-]+)?))$/;
const REDIRECTING = compileRules(rules.REDIRECTING_A_PUSH);
const REDIRECTING_ARGUMENT = wholeWord(rules.REDIRECTING_ARGUMENTS);
const REDIRECTING_WORD = wholeWord(rules.REDIRECTING_WORDS);
const SHELL = wholeWord(rules.SHELLS);

/** Undefined for any other line. */
export function plainPushesIn({ parts, isUnsure }: Script): Push[] | undefined {
  const pushes = [];
  for (const part of parts) {
    if (part.typed.some((word) => rules.REDIRECTING_VARIABLES.test(word))) return undefined;
    const push = plainPushOf(part);
    // xargs adds operands, and under sudo git has another user's settings.
    if ((push || part.runsText) && part.typed.some((word) => /^(xargs|sudo)$/.test(word))) return undefined;
    if (push) pushes.push(push);
    else if (partShips(part) || mayRedirectPush(part)) return undefined;
  }
  return isUnsure ? undefined : pushes;
}

function plainPushOf({ typed, words: [program = ""] }: Part): Push | undefined {
  if (nameOf(program) !== "git") return undefined;
  let subcommand = typed.indexOf(program) + 1;
  while (typed[subcommand] === "-C") subcommand += 2;
  const operands = typed.slice(subcommand + 1).filter((word) => !PLAIN_OPTION.test(word));
  return typed[subcommand] === "push" && operands.length <= 2 ? [operands[0], operands[1]] : undefined;
}

function mayRedirectPush({ isHarmless, leading, runsText, words: [, ...args] }: Part): boolean {
  if (/^git (branch|config|remote)$/.test(leading.slice(0, 2).join(" "))) {
    return !args.includes("--get") && leading.some((word) => REDIRECTING_ARGUMENT.test(word));
  }
  if (isHarmless) return startsWithRule(leading, REDIRECTING);
  // The push may be in the text that it runs. Only a shell with no other operand runs that here, and as it is.
  if (runsText) return !SHELL.test(leading[0]) || args.some((word) => !word.startsWith("-"));
  return REDIRECTING_WORD.test(leading[0]) ||
    args.some((word) => REDIRECTING_WORD.test(word) || ENTERS.test(word));
}
