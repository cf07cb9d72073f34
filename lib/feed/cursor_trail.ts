import type { ChangePage } from "../record/types.ts";
import { DecisionscopeError, invalidReply } from "../support/errors.ts";
import { quote } from "../support/text.ts";

/** How many earlier cursors are kept to detect a loop. */
const REMEMBERED = 64;

/** A reader's latest cursors. A page that leads back to one of them would repeat changes. */
export class CursorTrail {
  #cursors: string[] = [];

  get current(): string | undefined {
    return this.#cursors.at(-1);
  }

  /** Returning to an earlier cursor, as a restarted log does, forgets the cursors after it. */
  moveTo(cursor: string): void {
    const earlier = this.#cursors.indexOf(cursor);
    this.#cursors = [
      ...(earlier < 0 ? this.#cursors.slice(-REMEMBERED) : this.#cursors.slice(0, earlier)),
      cursor,
    ];
  }

  rejectRepeat({ changes, cursor }: ChangePage): void {
    if (!this.#cursors.includes(cursor)) return;
    const message = `The feed does not advance: the cursor ${quote(cursor)} came again`;
    if (changes.length === 0) throw invalidReply(message);
    throw new DecisionscopeError("stuck_cursor", message, {
      hint: "That page was discarded, since it would repeat changes. Contact the endpoint's operator",
    });
  }
}
