/** A log's matching changes. It goes by their times, not by the order of lines, since logs may have been joined. */
import { type ChangeFilters, matcherFor } from "../feed/filters.ts";
import { effectiveStatus, isDead } from "../record/statuses.ts";
import type { Change } from "../record/types.ts";
import { parseTimestamp } from "../support/time.ts";
import { keyOf } from "./format.ts";

/** As with --after, a change whose time cannot be read counts as recent. */
const UNDATED = Number.MAX_VALUE;

export class Selection {
  /** The time of the newest change, whether it matches or not. */
  newest?: number;
  /** By decision, or for a history by change. A decision that does not match keeps only its time. */
  readonly #entries = new Map<string, { time: number; isReversed: boolean; match?: Change }>();
  readonly #isMatch: (change: Change) => boolean;

  constructor(readonly filters: ChangeFilters) {
    this.#isMatch = matcherFor(filters);
  }

  add(change: Change): void {
    const { decision_id, changed_at } = change;
    const parsed = parseTimestamp(changed_at);
    const isDated = !Number.isNaN(parsed);
    if (isDated) this.newest = Math.max(parsed, this.newest ?? parsed);
    const time = isDated ? parsed : UNDATED;
    const match = this.#isMatch(change) ? change : undefined;
    const isReversed = isDead(effectiveStatus(change));
    if (this.filters.history && !match) return;

    const key = this.filters.history ? keyOf(change) : decision_id;
    const held = this.#entries.get(key);
    if (!held) return void this.#entries.set(key, { time, isReversed, match });
    // Where times cannot tell, the later line wins, but at the same time not over a reversal.
    const isLater = time === held.time && isDated
      ? isReversed || !held.isReversed
      : time >= held.time || held.time === UNDATED;
    // In place, because an entry for each line would double the peak memory.
    if (isLater) [held.time, held.isReversed, held.match] = [time, isReversed, match];
  }

  newestFirst(): Change[] {
    return [...this.#entries.values()]
      .filter((entry): entry is Required<typeof entry> => entry.match !== undefined)
      .sort((a, b) => b.time - a.time || (a.match.decision_id < b.match.decision_id ? 1 : -1))
      .map(({ match }) => match);
  }
}
