/** A cursor from the future would skip every change until its time comes. So a reader that saves cursors avoids one. */
import { BEGINNING } from "../record/tools.ts";
import type { Change, ChangePage } from "../record/types.ts";
import { DecisionscopeError } from "../support/errors.ts";
import { CLOCK_TOLERANCE_MS, MAX_PAGE_SIZE } from "../support/limits.ts";
import { quote } from "../support/text.ts";
import { type FetchPage, PageReader, readPageStart } from "./page_reader.ts";
import { findCursorBefore, usesTimeForm } from "./seek.ts";
import { looksLikeTimeForm, timeOf } from "./time_form.ts";

/** Reads the feed as if it ended before the first change from the future. */
export class PresentReader extends PageReader {
  /** Set if the last page ended the feed in that way. */
  stoppedBy?: DecisionscopeError;

  override async *toHead(): AsyncGenerator<ChangePage, void> {
    yield* super.toHead();
    if (this.stoppedBy) throw this.stoppedBy;
  }

  protected override async read(fetchPage: FetchPage, since: string | undefined): Promise<ChangePage> {
    if (this.isFirstPage && since && await isFutureCursor(fetchPage, since)) {
      throw futureCursorError(since, this.startAgain);
    }
    let futureChange: Change | undefined;
    const { page } = await readPageStart(fetchPage, { since, limit: MAX_PAGE_SIZE }, ({ changes }) => {
      futureChange = changes.find((change) => isFuture(timeOf(change)));
      return futureChange ? changes.indexOf(futureChange) : changes.length;
    });
    this.stoppedBy = futureChange && futureChangeError(futureChange);
    if (futureChange) return { ...page, has_more: false };
    if (since === undefined && await isFutureCursor(fetchPage, page.cursor)) {
      const { cursor } = await findCursorBefore(fetchPage, { time: Date.now(), since: BEGINNING });
      return { changes: [], cursor, has_more: true };
    }
    return page;
  }
}

function isFuture(time: number): boolean {
  return time > Date.now() + CLOCK_TOLERANCE_MS;
}

async function isFutureCursor(fetchPage: FetchPage, cursor: string): Promise<boolean> {
  return looksLikeTimeForm(cursor) && isFuture(parseInt(cursor)) && await usesTimeForm(fetchPage);
}

function aheadOfClock(): string {
  return `over ${CLOCK_TOLERANCE_MS / 60_000} minutes ahead of this machine's clock (${new Date().toJSON()})`;
}

function futureCursorError(cursor: string, startAgain: string): DecisionscopeError {
  return new DecisionscopeError("expired_cursor", `The saved cursor ${quote(cursor)} is ${aheadOfClock()}`, {
    hint: `Check this machine's clock. If it is right, that cursor would skip changes. ${startAgain}`,
  });
}

function futureChangeError({ decision_id, changed_at }: Change): DecisionscopeError {
  const message = `The change of ${quote(decision_id)} is dated ${quote(changed_at)}, ${aheadOfClock()}`;
  return new DecisionscopeError("future_change", message, {
    hint: "Everything before it was read. Reading past it now would skip changes. " +
      "Check this machine's clock. If it is right, tell the record's operator",
  });
}
