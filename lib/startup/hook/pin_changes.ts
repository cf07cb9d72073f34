/** Recognizes the common ways in which a shell command changes a pin. */
import { findFlag, tokenize } from "../command_line.ts";
import * as rules from "./guard_rules.ts";
import { compileRules, containsRule, nameOf, startsWithRule, wholeWord } from "./rule_matching.ts";
import type { Part, Script } from "./script.ts";

const CHANGING_FILES = compileRules(rules.CHANGING_FILES);
const RESTORING_FILES = compileRules(rules.RESTORING_FILES);
const COPYING = wholeWord(rules.COPYING);
const EXCLUDING_OPTION = wholeWord(rules.EXCLUDING_OPTIONS);
/** `parseArgs` is slow on a huge list, and no real command line is this long. */
const MAX_ARGUMENTS = 1000;

interface Disk {
  isPinFile(name: string): boolean;
  isFolder(path: string): boolean;
}

export function changesPins({ parts }: Script, disk: Disk): boolean {
  // Braces make several names, as in decisions.lock{.old,}.
  const namesPinFile = (words: string[]) =>
    words.some((word, index) =>
      [...nameOf(word).split(","), nameOf(word.split("{")[0])].some(disk.isPinFile) &&
      !EXCLUDING_OPTION.test(words[index - 1] ?? "")
    );
  return parts.some((part) => {
    if (namesPinFile(part.outputs) || runsPin(part)) return true;
    if (!namesPinFile([...part.words, ...part.piped]) || !changesFiles(part)) return false;
    const copy = copyTarget(part);
    if (copy !== undefined) return namesPinFile([copy]) || disk.isFolder(copy);
    return !startsWithRule(part.leading, RESTORING_FILES);
  });
}

/** The arguments of a harmless program are not taken for a program, or for a subcommand of git. */
function changesFiles({ words, leading, isHarmless }: Part): boolean {
  if (!isHarmless) return containsRule(words, CHANGING_FILES);
  const isGit = /^git$/i.test(leading[0]);
  const ownRules = CHANGING_FILES.filter((rule) => startsWithRule(leading, [rule.slice(0, isGit ? 2 : 1)]));
  return containsRule(isGit ? [leading[0], ...words.slice(words.indexOf(leading[1]))] : words, ownRules);
}

/** Where a plain copy of one file goes. */
function copyTarget({ words, piped }: Part): string | undefined {
  const [program, ...paths] = words.filter((word) => !/^(-[afinpv]+|--)$/.test(word));
  if (!COPYING.test(nameOf(program)) || piped.length > 0 || paths.some((path) => path.startsWith("-"))) {
    return undefined;
  }
  if (paths.length === 1 && /^[^{]+\{,[^{},]+\}$/.test(paths[0])) return paths[0].replace(/[{,}]/g, "");
  return paths.length === 2 ? paths[1] : undefined;
}

function runsPin({ words, isHarmless }: Part): boolean {
  const before = words.slice(0, Math.max(0, words.indexOf("pin")));
  const program = before.slice(0, isHarmless ? 1 : undefined).findLastIndex((word) =>
    /decisionscope/i.test(word)
  );
  if (program < 0) return false;
  // npm exec takes the first of these for itself.
  const start = program + (!isHarmless && words[program + 1] === "--" ? 2 : 1);
  const line = tokenize(words.slice(start, start + MAX_ARGUMENTS));
  return line.command === "pin" && !findFlag(line, "help");
}
