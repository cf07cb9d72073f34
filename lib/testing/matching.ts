/** Matches a question to a topic by its words. The real record matches by meaning. */

const words = new Intl.Segmenter("en", { granularity: "word" });

/** Lower-case words without their endings, so that "shipping" meets "ship" and "pricing" meets "price". */
export function stemsOf(text: string): Set<string> {
  const found = [...words.segment(text.normalize("NFKC").toLowerCase())].filter((part) => part.isWordLike);
  return new Set(
    found.map(({ segment }) =>
      segment.replace(/(?<=\p{L}{3})(['’]s|ing|ed|es|e|s)$/u, "").replace(/(\p{L})\1$/u, "$1")
    ),
  );
}

/** Of the entries whose every topic word is in the question: the one with the most, and of those the latest. */
export function bestMatch<T extends { stems: Set<string> }>(
  entries: Iterable<T>,
  question: string,
): T | undefined {
  const asked = stemsOf(question);
  let best: T | undefined;
  for (const entry of entries) {
    const matches = [...entry.stems].every((stem) => asked.has(stem));
    if (matches && entry.stems.size >= (best?.stems.size ?? 0)) best = entry;
  }
  return best;
}
