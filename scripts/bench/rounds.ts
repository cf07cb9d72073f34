export type Figures = Record<string, number>;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function medians(runs: Figures[]): Figures {
  return Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]));
}

/** Each subject's median figures. Every round runs all subjects in turn, so that a busy moment falls on all alike. */
export async function interleaved<Subject>(
  subjects: Record<string, Subject>,
  { rounds, warmUp = true, measure }: {
    rounds: number;
    /** One more round goes first and is not counted: it fills the caches that a user's second run would find. */
    warmUp?: boolean;
    measure: (subject: Subject) => Promise<Figures>;
  },
): Promise<Record<string, Figures>> {
  const samples = Object.entries(subjects).map(([name, subject]) => ({
    name,
    subject,
    runs: [] as Figures[],
  }));
  for (let round = warmUp ? 0 : 1; round <= rounds; round++) {
    for (const { subject, runs } of samples) {
      const figures = await measure(subject);
      if (round > 0) runs.push(figures);
    }
  }
  return Object.fromEntries(samples.map(({ name, runs }) => [name, medians(runs)]));
}
