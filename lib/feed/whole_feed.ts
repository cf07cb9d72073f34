import type { Pacer } from "../client/pacer.ts";
import type { ChangePage } from "../record/types.ts";
import type { Hints } from "../settings/hints.ts";
import { DecisionscopeError, withHint } from "../support/errors.ts";
import { pacedPages, PageReader } from "./page_reader.ts";
import { ReadAhead } from "./read_ahead.ts";
import { RecordClock } from "./record_clock.ts";
import { timeOf } from "./time_form.ts";

/** The pages from `since` to the head. They have every decision, even one that is edited during the read. */
export async function* wholeFeed(
  pacer: Pacer,
  since: string,
  hints: Hints,
): AsyncGenerator<ChangePage, void> {
  const clock = new RecordClock();
  const reader = new ReadAhead({
    clock,
    fetchPage: clock.tracking(pacedPages(pacer)),
    fetchEarly: pacedPages(pacer, 0),
    isWanted: () => pacer.client.retries > 0 && !pacer.hasPaused,
  });
  let lastOldCursor = since;
  let mayHaveMissedRows = false;
  try {
    for await (const page of new PageReader(reader.fetchPage, { since }).toHead()) {
      const time = timeOf(page.changes.at(-1));
      if (time < clock.safelyPast) lastOldCursor = page.cursor;
      // A row from the future moves back when it is edited, perhaps from the unread part to before this cursor.
      mayHaveMissedRows ||= page.has_more && time > clock.now;
      yield page;
    }
    if (mayHaveMissedRows) yield* new PageReader(pacedPages(pacer), { since: lastOldCursor }).toHead();
  } catch (error) {
    if (!(error instanceof DecisionscopeError) || error.code !== "rate_limited" || !reader.hasGuessed) {
      throw error;
    }
    throw withHint(error, `${error.hint}. ${hints.inOrder}`);
  }
}
