export type Figures = Record<string, number>;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * Each subject's median figures. Every round runs all subjects in turn, so that a busy moment falls on all alike.
 * One more round goes first and is not counted: it fills the caches that a user's second run would find.
 */
export async function interleaved<Subject>(
  subjects: Record<string, Subject>,
  { rounds, measure }: { rounds: number; measure: (subject: Subject) => Promise<Figures> },
): Promise<Record<string, Figures>> {
  const samples = Object.entries(subjects).map(([name, subject]) => ({
    name,
    subject,
    runs: [] as Figures[],
  }));
  for (let round = 0; round <= rounds; round++) {
    for (const { subject, runs } of samples) {
      const figures = await measure(subject);
      if (round > 0) runs.push(figures);
    }
  }
  return Object.fromEntries(samples.map(({ name, runs }) => [
    name,
    Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((figures) => figures[key]))])),
  ]));
}
