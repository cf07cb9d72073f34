/** Breaks text into lines by the columns that it takes on a terminal. */

const WIDE = "\\u1100-\\u115f\\u2e80-\\u303e\\u3041-\\ua4cf\\uac00-\\ud7a3\\uf900-\\ufaff\\ufe30-\\ufe6f" +
  "\\uff01-\\uff60\\uffe0-\\uffe6\\u{20000}-\\u{3fffd}\\p{Emoji_Presentation}";
const isWide = new RegExp(`[${WIDE}]`, "u");
const isInvisible = /[\p{Mn}\p{Me}\p{Cf}]/u;

// Japanese and Chinese may break between any two characters, but not inside brackets' edges or before a stop.
const OPENERS = "「『（【";
const CLOSERS = "、。，．！？：；」』）】ー…々っゃゅょッャュョ\\p{M}";
const UNBREAKABLE = new RegExp(` +|[${OPENERS}]*(?:[${WIDE}]|[^ ${WIDE}]+)[${CLOSERS}]*`, "gu");

export function widthOf(text: string): number {
  let width = 0;
  for (const character of text) {
    // U+FE0F turns the narrow symbol before it into a wide emoji.
    if (character < "\u0300" || character === "\ufe0f") width += 1;
    else if (!isInvisible.test(character)) width += isWide.test(character) ? 2 : 1;
  }
  return width;
}

/** A word that is longer than a line stays whole, so that an address can still be clicked. */
export function wrap(text: string, columns: number): string[] {
  const paragraphs = text.split("\n");
  if (columns === Infinity) return paragraphs;
  return paragraphs.flatMap((paragraph) => {
    const lines = [""];
    let used = 0;
    for (const [word] of paragraph.replaceAll("\t", "  ").matchAll(UNBREAKABLE)) {
      const width = widthOf(word);
      if (used + width > columns && word.trim() && lines.at(-1)!.trim()) {
        lines.push("");
        used = 0;
      }
      lines[lines.length - 1] += word;
      used += width;
    }
    return lines.map((line) => line.trimEnd());
  });
}
