/** Judges what a shell command does. Where it is unsure, the command counts as shipping. */
import * as rules from "./guard_rules.ts";
import { compileRules, containsRule, nameOf, startsWithRule } from "./rule_matching.ts";
import type { Part, Script } from "./script.ts";

const SHIPPING = compileRules(rules.SHIPPING);
const BRINGING_IN_COMMITS = compileRules(rules.BRINGING_IN_COMMITS);

/** A team's own `--guard`. A command may have several lines, and ^ should match the start of each. */
export function compileGuard(source: string): RegExp {
  return new RegExp(source, "m");
}

export function ships({ parts, isUnsure }: Script): boolean {
  return isUnsure || parts.some(partShips);
}

export function partShips(part: Part): boolean {
  const { isHarmless, words: [program = "", next] } = part;
  // PowerShell's assignments start with a variable too.
  const isUnknownProgram = /^\$\w+$/.test(nameOf(program)) && program !== "$_" && next !== "=";
  return !isHarmless && (isUnknownProgram || hasShippingName(part) || containsRule(part.words, SHIPPING));
}

/** Whether the name of the program, or of a subcommand or task, says that it ships something. */
function hasShippingName({ words }: Part): boolean {
  return words.some((word, index) => {
    const name = nameOf(word);
    if (word.startsWith("-") || rules.MISLEADING_NAMES.some((pattern) => pattern.test(name))) return false;
    const isProgram = index === 0 || /\.(sh|ps1|py|rb|[cm]?[jt]s)$/.test(word);
    const isInDeployFolder = isProgram && /^deploy/i.test(word.split(/[\\/]/).at(-2) ?? "");
    return isInDeployFolder || rules.SHIPPING_NAMES.some((pattern) => pattern.test(name));
  });
}

export function bringsInCommits({ parts }: Script): boolean {
  return parts.some(({ isHarmless, leading, words }) =>
    isHarmless ? startsWithRule(leading, BRINGING_IN_COMMITS) : containsRule(words, BRINGING_IN_COMMITS)
  );
}
