import { keyOf } from "../feed/selection.ts";
import type { Change, ChangePage } from "../record/types.ts";
import type { Checkpoint } from "./format.ts";
import type { LogEnd } from "./end.ts";

/** What a page adds to a log. */
export interface Addition {
  changes: Change[];
  /** Set if a checkpoint should follow the changes. */
  checkpoint?: Pick<Checkpoint, "cursor" | "more">;
}

/**
 * Decides what each page adds to a log, so that no change is written twice.
 *
 * A run that is killed can leave changes after the last checkpoint. The next run starts from that checkpoint,
 * gets those changes again, and skips them. It can recognize them only while they appear after the *last*
 * checkpoint, so it writes no new checkpoint until it has passed them all.
 *
 * For example, a log ends with `checkpoint, A, B, C`, and the next run gets the pages `[A, B]` and `[C, D]`.
 * If it wrote a checkpoint for the first page and were then killed, a third run would get C and write it again.
 */
export class LogPosition {
  #cursor?: string;
  /** Whether the log ends in a checkpoint that was written at the head of the feed. */
  #isFinished: boolean;
  readonly #toSkip: LogEnd["changesAfterCheckpoint"];
  readonly #earlierCursors?: LogEnd["trail"];

  constructor(cursor: string | undefined, resumed?: LogEnd) {
    this.#cursor = cursor;
    this.#toSkip = resumed?.changesAfterCheckpoint ?? new Map();
    this.#isFinished = resumed !== undefined && !resumed.checkpoint.more && this.#toSkip.size === 0;
    this.#earlierCursors = resumed?.trail;
  }

  advance(page: ChangePage): Addition {
    if (page.cursor !== this.#cursor) this.#earlierCursors?.rejectRepeat(page);
    const changes = page.changes.filter((change) => !this.#skip(change));
    // A new change, or the end of the feed, shows that the ones still to skip will not come.
    const isCatchingUp = this.#toSkip.size > 0 && changes.length === 0 && page.has_more;
    if (isCatchingUp || (this.#isFinished && page.cursor === this.#cursor)) return { changes };
    this.#cursor = page.cursor;
    this.#isFinished = !page.has_more;
    return { changes, checkpoint: { cursor: page.cursor, more: page.has_more } };
  }

  #skip(change: Change): boolean {
    if (this.#toSkip.size === 0) return false;
    const key = keyOf(change);
    const times = this.#toSkip.get(key) ?? 0;
    if (times > 1) this.#toSkip.set(key, times - 1);
    else this.#toSkip.delete(key);
    return times > 0;
  }
}
