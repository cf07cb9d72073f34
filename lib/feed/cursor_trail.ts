import { DecisionscopeError, invalidReply } from "../support/errors.ts";
import { quote } from "../support/text.ts";
import type { ChangePage } from "../record/types.ts";

/** How far back a cursor that goes round in a circle is noticed, beside the current one. */
const REMEMBERED = 64;

/** The last cursors that a reader has stood at. A page that leads back to one of them would repeat changes. */
export class CursorTrail {
  #cursors: string[] = [];

  get current(): string | undefined {
    return this.#cursors.at(-1);
  }

  /** Going back to a cursor on purpose, as a log that was begun again does, forgets those after it. */
  moveTo(cursor: string): void {
    const earlier = this.#cursors.indexOf(cursor);
    this.#cursors = [
      ...(earlier < 0 ? this.#cursors.slice(-REMEMBERED) : this.#cursors.slice(0, earlier)),
      cursor,
    ];
  }

  refuseRepeat({ changes, cursor }: ChangePage): void {
    if (!this.#cursors.includes(cursor)) return;
    const message = `The feed does not advance: the cursor ${quote(cursor)} came again`;
    if (changes.length === 0) throw invalidReply(message);
    throw new DecisionscopeError("stuck_cursor", message, {
      hint:
        "That page was set aside, since it would repeat changes. Tell whoever runs the endpoint, then resume",
    });
  }
}
