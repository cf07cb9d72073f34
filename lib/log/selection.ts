/** A log's matching changes. It goes by their times, not by the order of lines, since logs may have been joined. */
import { type ChangeFilters, matcherFor } from "../feed/filters.ts";
import { effectiveStatus, isDead } from "../record/statuses.ts";
import type { Change } from "../record/types.ts";
import { parseTimestamp } from "../support/time.ts";
import { keyOf } from "./format.ts";

/** As with --after, a change whose time cannot be read counts as recent. */
const UNDATED = Number.MAX_VALUE;

interface Entry {
  time: number;
  isReversed: boolean;
  /** Unset if the change does not match, so that it takes no memory. */
  match?: Change;
}

export class Selection {
  /** The time of the newest change, whether it matches or not. */
  newest?: number;
  /** By decision, or for a history by change. */
  readonly #entries = new Map<string, Entry>();
  readonly #isMatch: (change: Change) => boolean;

  constructor(readonly filters: ChangeFilters) {
    this.#isMatch = matcherFor(filters);
  }

  add(change: Change): void {
    const time = parseTimestamp(change.changed_at);
    const isDated = !Number.isNaN(time);
    if (isDated) this.newest = Math.max(time, this.newest ?? time);
    const entry = {
      time: isDated ? time : UNDATED,
      isReversed: isDead(effectiveStatus(change)),
      match: this.#isMatch(change) ? change : undefined,
    };
    if (this.filters.history && !entry.match) return;

    const key = this.filters.history ? keyOf(change) : change.decision_id;
    const held = this.#entries.get(key);
    // Entries are copied and then updated in place, because storing one for each line doubles the peak memory.
    if (!held) this.#entries.set(key, { ...entry });
    else if (replaces(entry, held)) Object.assign(held, entry);
  }

  newestFirst(): Change[] {
    return [...this.#entries.values()]
      .filter((entry): entry is Required<typeof entry> => entry.match !== undefined)
      .sort((a, b) => b.time - a.time || (a.match.decision_id < b.match.decision_id ? 1 : -1))
      .map(({ match }) => match);
  }
}

/** The later time wins. Otherwise the one that was added last wins, but at the same time not over a reversal. */
function replaces(entry: Entry, held: Entry): boolean {
  if (entry.time === UNDATED || held.time === UNDATED) return true;
  if (entry.time === held.time) return entry.isReversed || !held.isReversed;
  return entry.time > held.time;
}
