/** A log's matching changes. It goes by their times, not by the order of lines, since logs may have been joined. */
import { type Filters, matcherFor } from "../feed/filters.ts";
import type { Change } from "../record/types.ts";
import { parseTimestamp } from "../support/time.ts";
import { keyOf } from "./format.ts";

export class Selection {
  /** The time of the newest change, whether it matches or not. */
  newest?: number;
  /** By decision, or for a history by change. A decision that does not match keeps only its time. */
  readonly #entries = new Map<string, { time: number; match?: Change }>();
  readonly #isMatch: (change: Change) => boolean;

  constructor(readonly filters: Filters) {
    this.#isMatch = matcherFor(filters);
  }

  add(change: Change): void {
    const { decision_id, changed_at } = change;
    const parsed = parseTimestamp(changed_at);
    const isDated = !Number.isNaN(parsed);
    if (isDated) this.newest = Math.max(parsed, this.newest ?? parsed);
    // As with --after, a change whose time cannot be read counts as recent.
    const time = isDated ? parsed : Number.MAX_VALUE;
    const match = this.#isMatch(change) ? change : undefined;

    if (this.filters.history) {
      if (match) this.#entries.set(keyOf(change), { time, match });
      return;
    }
    const latest = this.#entries.get(decision_id);
    if (!latest) this.#entries.set(decision_id, { time, match });
    // In place, because an entry for each line would double the peak memory.
    else if (time >= latest.time) [latest.time, latest.match] = [time, match];
  }

  newestFirst(): Change[] {
    return [...this.#entries.values()]
      .filter((entry): entry is Required<typeof entry> => entry.match !== undefined)
      .sort((a, b) => b.time - a.time || (a.match.decision_id < b.match.decision_id ? 1 : -1))
      .map(({ match }) => match);
  }
}
