/** The name that `typed` is most likely a typo or an abbreviation of, if any. */
export function closestName(typed: string, names: string[]): string | undefined {
  const text = typed.toLowerCase();
  const mostEdits = text.length > 4 ? 2 : 1;
  const withinEdits = (edits: number) => names.find((name) => isWithin(edits, [text, name]));
  const begun = text.length > 2 ? names.find((name) => name.startsWith(text)) : undefined;
  return withinEdits(1) ?? begun ?? withinEdits(mostEdits);
}

/** Whether so many insertions, deletions, replacements or swaps turn one text into the other. */
function isWithin(edits: number, [a, b]: [string, string]): boolean {
  if (a === b) return true;
  if (a && a[0] === b[0]) return isWithin(edits, [a.slice(1), b.slice(1)]);
  if (edits === 0) return false;
  const skips = [[1, 0], [0, 1], [1, 1], ...(a[0] === b[1] && a[1] === b[0] ? [[2, 2]] : [])];
  return skips.some(([inA, inB]) => isWithin(edits - 1, [a.slice(inA), b.slice(inB)]));
}
