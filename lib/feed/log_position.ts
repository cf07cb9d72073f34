import type { Change, ChangePage } from "../record/types.ts";
import { keyOf } from "./log_format.ts";
import type { LogEnd } from "./log_reader.ts";

/** What a page adds to a log. */
export interface Addition {
  changes: Change[];
  /** Set where a checkpoint is due. */
  cursor?: string;
}

/** Knows what a log already holds, so that every change goes into it once. */
export class LogPosition {
  #cursor?: string;
  readonly #logged: LogEnd["logged"];
  readonly #earlierRuns?: LogEnd["trail"];

  constructor(cursor: string | undefined, resumed?: LogEnd) {
    this.#cursor = cursor;
    this.#logged = resumed?.logged ?? new Map();
    this.#earlierRuns = resumed?.trail;
  }

  advance(page: ChangePage): Addition {
    if (page.cursor !== this.#cursor) this.#earlierRuns?.refuseRepeat(page);
    const changes = this.#logged.size > 0
      ? page.changes.filter((change) => !this.#take(change))
      : page.changes;
    // A checkpoint says that nothing before it will come again. With pages smaller than in the run that was
    // cut, that is not yet true of the logged changes that are still ahead.
    const isCatchingUp = this.#logged.size > 0 && changes.length === 0 && page.has_more;
    if (isCatchingUp || page.cursor === this.#cursor) return { changes };
    this.#cursor = page.cursor;
    return { changes, cursor: page.cursor };
  }

  #take(change: Change): boolean {
    const key = keyOf(change);
    const times = this.#logged.get(key) ?? 0;
    if (times > 1) this.#logged.set(key, times - 1);
    else this.#logged.delete(key);
    return times > 0;
  }
}
