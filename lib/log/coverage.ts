/** What a log's checkpoints say about how much of the feed it has. The log may be several, joined in any order. */
import { timeOf } from "../feed/time_form.ts";
import { BEGINNING } from "../record/tools.ts";
import type { Change } from "../record/types.ts";
import type { Checkpoint } from "./format.ts";

/** One of the joined logs. */
interface Part {
  start: string;
  end: Checkpoint;
  hasReachedHead: boolean;
  firstChange?: Change;
  lastChange?: Change;
}

export class Coverage {
  readonly #parts: Part[] = [];
  #hasChangesAfterLast = false;

  get hasBeginning(): boolean {
    return this.#parts.some(({ start }) => start === BEGINNING);
  }

  get hasReachedHead(): boolean {
    return this.#parts.some((part) => part.hasReachedHead);
  }

  /** Whether one of the logs goes all the way from the beginning to the head. */
  get isWhole(): boolean {
    return this.#parts.some(({ start, hasReachedHead }) => start === BEGINNING && hasReachedHead);
  }

  /** Whether a log starts after the earlier ones end. */
  get hasGap(): boolean {
    const parts = this.#parts.filter((part) => part.firstChange)
      .sort((a, b) => timeOf(a.firstChange) - timeOf(b.firstChange));
    const starts = new Set([BEGINNING, ...parts.map(({ end }) => end.cursor)]);
    let reached = timeOf(parts[0]?.lastChange);
    for (const { start, firstChange, lastChange } of parts) {
      if (!starts.has(start) && timeOf(firstChange) > reached) return true;
      reached = Math.max(reached, timeOf(lastChange));
    }
    return false;
  }

  get endsUnfinished(): boolean {
    return this.#hasChangesAfterLast || this.#parts.at(-1)?.end.more === true;
  }

  addChange(change: Change): void {
    this.#hasChangesAfterLast = true;
    const part = this.#parts.at(-1);
    if (!part) return;
    part.firstChange ??= change;
    part.lastChange = change;
  }

  addCheckpoint(checkpoint: Checkpoint): void {
    const { cursor, status, more } = checkpoint;
    const last = this.#parts.at(-1);
    // With no filter, only changes move the cursor.
    const hasJumped = !status && !this.#hasChangesAfterLast && cursor !== last?.end.cursor;
    if (!last || cursor === BEGINNING || hasJumped) {
      this.#parts.push({ start: cursor, end: checkpoint, hasReachedHead: false });
    }
    const part = this.#parts.at(-1)!;
    part.end = checkpoint;
    part.hasReachedHead ||= !more;
    this.#hasChangesAfterLast = false;
  }
}
