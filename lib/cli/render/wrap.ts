// Japanese and Chinese may break between any two characters, but not after an opening bracket or before a stop.
const CJK = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\u3000-\\u303f\\uff01-\\uff60";
const OPENERS = "「『（【";
const CLOSERS = "、。，．！？：；」』）】ー…々っゃゅょッャュョ\\p{M}";
const UNBREAKABLE = new RegExp(` +|[${OPENERS}]*(?:[${CJK}]|[^ ${CJK}]+)[${CLOSERS}]*`, "gu");

/** A command after a colon ends with its sentence. Any other ends with its last option or operand. */
const COMMAND =
  /(?<=: )decisionscope .*?(?=\. [A-Z]|$)|(?:decisionscope|git) [a-z-]+(?: (?:[-.A-Z]\S*|add|update|disable))*/;
export const WORD_OR_COMMAND = new RegExp(`(?:${COMMAND.source})\\S*|${UNBREAKABLE.source}`, "gu");

export type Measure = (text: string) => number;

/** Breaks text into lines. A word that is longer than a line stays whole, so that a link can still be clicked. */
export function wrap(
  text: string,
  columns: number,
  widthOf: Measure = (text) => text.length,
  unbreakable = UNBREAKABLE,
): string[] {
  const paragraphs = text.split("\n");
  if (columns === Infinity) return paragraphs;
  return paragraphs.flatMap((paragraph) => {
    const lines = [""];
    let used = 0;
    for (const [word] of paragraph.matchAll(unbreakable)) {
      const width = widthOf(word);
      // A CI runner would read a line that starts with :: as a command.
      const mayStartLine = word.trim() && !word.trim().startsWith("::");
      if (used + width > columns && mayStartLine && lines.at(-1)!.trim()) {
        lines.push("");
        used = 0;
      }
      lines[lines.length - 1] += word;
      used += width;
    }
    return lines.map((line) => line.trimEnd());
  });
}
