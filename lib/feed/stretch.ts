import type { ChangePage } from "../record/types.ts";
import { timeOf, timeOfCursor } from "./time_form.ts";

/** Consecutive pages of the feed, and the cursor that follows them. */
export class Stretch {
  /** The pages that were fetched early, each with the cursor that it was asked for with. */
  readonly pages: { since: string; page: ChangePage }[] = [];
  request?: Promise<void>;
  /** NaN if its cursor does not have the time form. */
  lastChangeTime: number;
  /** How much time its last page covered. Undefined until its guess has a reply. */
  feedMsPerPage?: number;
  hasMore = true;

  /** `start` is the time that its first cursor was guessed from. */
  constructor(public cursor: string, readonly start = NaN) {
    this.lastChangeTime = start;
  }

  advance({ changes, cursor, has_more }: ChangePage): void {
    this.cursor = cursor;
    this.lastChangeTime = timeOfCursor(cursor, changes.at(-1)) ?? NaN;
    this.feedMsPerPage = this.lastChangeTime - timeOf(changes[0]);
    this.hasMore = has_more;
  }

  /** Keeps a page that was fetched early, if it moves on and ends before `end`. Any other page ends the stretch. */
  keep(page: ChangePage, end: number): boolean {
    const time = timeOfCursor(page.cursor, page.changes.at(-1)) ?? NaN;
    this.hasMore = time >= this.lastChangeTime && time < end && page.cursor !== this.cursor;
    if (!this.hasMore) return false;
    // Only a page that is read last can say that the feed ends.
    this.pages.push({ since: this.cursor, page: { ...page, has_more: true } });
    this.advance(page);
    return true;
  }

  /** Removes the kept changes that follow the cursor, up to the end of their page, and drops the earlier ones. */
  takePageAfter(cursor: string): ChangePage | undefined {
    const time = parseInt(cursor);
    for (const [index, { since, page }] of this.pages.entries()) {
      if (parseInt(since) > time || parseInt(page.cursor) < time || page.cursor === cursor) continue;
      const passed = page.changes.findIndex((change) => timeOfCursor(cursor, change) !== undefined) + 1;
      if (passed === 0 && since !== cursor) continue;
      this.pages.splice(0, index + 1);
      return { ...page, changes: page.changes.slice(passed) };
    }
  }
}
