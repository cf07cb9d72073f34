/** What a log's checkpoints say about how much of the feed it has. The log may be several, joined in any order. */
import { BEGINNING } from "../record/tools.ts";
import type { Checkpoint } from "./format.ts";

export class Coverage {
  hasBeginning = false;
  hasReachedHead = false;
  /** Whether one of the joined logs goes all the way from the beginning to the head. */
  isWhole = false;
  #isFromBeginning = false;
  #last?: Checkpoint;
  #hasChangesAfterLast = false;

  get endsUnfinished(): boolean {
    return this.#hasChangesAfterLast || this.#last?.more === true;
  }

  addChange(): void {
    this.#hasChangesAfterLast = true;
  }

  addCheckpoint(checkpoint: Checkpoint): void {
    const { cursor, status, more } = checkpoint;
    if (cursor === BEGINNING) this.hasBeginning = this.#isFromBeginning = true;
    // With no filter, only changes move the cursor. So another log starts here.
    else if (!status && !this.#hasChangesAfterLast && cursor !== this.#last?.cursor) {
      this.#isFromBeginning = false;
    }
    this.hasReachedHead ||= !more;
    this.isWhole ||= this.#isFromBeginning && !more;
    this.#last = checkpoint;
    this.#hasChangesAfterLast = false;
  }
}
