/** The matches among changes that come in any order, as from joined logs. */
import { effectiveStatus, isDead } from "../record/statuses.ts";
import type { Change } from "../record/types.ts";
import { type ChangeFilters, matcherFor } from "./filters.ts";
import { timeOf } from "./time_form.ts";

/** As with --after, a change whose time cannot be read counts as recent. */
const UNDATED = Number.MAX_VALUE;

export class Selection {
  /** The time of the newest change, whether it matches or not. */
  newest?: number;
  // The keys are decisions, or for a history changes. An object for each key would take far more memory.
  readonly #times = new Map<string, number>();
  readonly #ended = new Set<string>();
  readonly #matches = new Map<string, { change: Change; time: number }>();
  readonly #isMatch: (change: Change) => boolean;

  constructor(readonly filters: Partial<ChangeFilters>) {
    this.#isMatch = matcherFor(filters);
  }

  add(change: Change): void {
    const parsed = timeOf(change);
    const time = Number.isNaN(parsed) ? UNDATED : parsed;
    if (time !== UNDATED) this.newest = Math.max(time, this.newest ?? time);
    const isMatch = this.#isMatch(change);
    if (this.filters.history && !isMatch) return;

    const key = this.#keyFor(change);
    const hasEnded = isDead(effectiveStatus(change));
    if (!this.#replacesHeld(key, time, hasEnded)) return;
    this.#times.set(key, time);
    if (hasEnded) this.#ended.add(key);
    else this.#ended.delete(key);
    if (isMatch) this.#matches.set(key, { change, time });
    else this.#matches.delete(key);
  }

  /** Saves memory once no older change is still to come. Times came nearly in order, so it stops at a later one. */
  forgetTimesBefore(time: number): void {
    for (const [key, held] of this.#times) {
      if (!(held < time)) return;
      this.#times.delete(key);
      this.#ended.delete(key);
    }
  }

  /** Whether a change that was added matches, and no other has replaced it. */
  has(change: Change): boolean {
    return this.#matches.get(this.#keyFor(change))?.change === change;
  }

  newestFirst(): Change[] {
    return [...this.#matches.values()]
      .sort((a, b) => b.time - a.time || (a.change.decision_id < b.change.decision_id ? 1 : -1))
      .map(({ change }) => change);
  }

  /** The later time wins. Otherwise the change that is added last does, but not over a reversal at the same time. */
  #replacesHeld(key: string, time: number, hasEnded: boolean): boolean {
    const held = this.#times.get(key);
    if (held === undefined || held === UNDATED || time > held) return true;
    return time === held && (hasEnded || !this.#ended.has(key));
  }

  #keyFor(change: Change): string {
    return this.filters.history ? keyOf(change) : change.decision_id;
  }
}

/** Identifies a change, however its time is spelled. */
export function keyOf(change: Change): string {
  return JSON.stringify([change.decision_id, timeOf(change) || change.changed_at]);
}
