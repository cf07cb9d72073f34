/** Matches a command's words against the rows in `guard_rules.ts`. */

export type Rule = RegExp[];

export const wholeWord = (source: string, flags = "i") => new RegExp(`^(?:${source})$`, flags);

export function compileRules(rows: string[]): Rule[] {
  return rows.map((row) => row.split(" ").map((word) => wholeWord(word)));
}

export function startsWithRule(words: string[], rules: Rule[]): boolean {
  return rules.some((rule) => rule.every((pattern, index) => pattern.test(words[index] ?? "")));
}

/** Whether the words have those of a rule, in order. */
export function containsRule(words: string[], rules: Rule[]): boolean {
  const names = words.map(nameOf);
  return rules.some((rule) => {
    let matched = 0;
    for (const name of names) {
      if (rule[matched]?.test(name)) matched++;
    }
    return matched === rule.length;
  });
}

/** A word without its folders, its Windows extension, and PowerShell's braces. A sentence has no name. */
export function nameOf(word: string): string {
  const path = word.replace(/[\\/]$/, "");
  const name = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
  return /\s/.test(name) ? "" : name.replace(/[{}]|\.(exe|cmd|bat)$/gi, "");
}
