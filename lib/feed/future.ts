/** A cursor from the future skips every change until its time comes, so none is saved or handed out. */
import { BEGINNING } from "../record/tools.ts";
import type { Change } from "../record/types.ts";
import { DecisionscopeError } from "../support/errors.ts";
import { CLOCK_TOLERANCE_MS } from "../support/limits.ts";
import { quote } from "../support/text.ts";
import type { FetchPage } from "./page_reader.ts";
import type { RecordClock } from "./record_clock.ts";
import { findCursorBefore, usesTimeForm } from "./seek.ts";
import { looksLikeTimeForm } from "./time_form.ts";

interface Feed {
  fetchPage: FetchPage;
  clock: RecordClock;
}

/** The cursor itself, or an earlier one if it is from the future. Only one that has the time form can be judged. */
export async function replaceFutureCursor(
  cursor: string,
  { fetchPage, clock }: Feed,
  onProgress?: (cursor: string) => void,
): Promise<string> {
  // A later reply's Date may be past the cursor, and a search for that time would skip changes.
  const time = clock.now;
  const isFuture = looksLikeTimeForm(cursor) && clock.isFuture(parseInt(cursor));
  if (!isFuture || !await usesTimeForm(fetchPage)) return cursor;
  return findCursorBefore(fetchPage, { time, since: BEGINNING, onProgress });
}

/** For a cursor that was saved earlier. `startAgain` says what to do without it. */
export async function rejectFutureCursor(
  cursor: string,
  { fetchPage, clock, startAgain }: Feed & { startAgain: string },
): Promise<void> {
  const isFuture = looksLikeTimeForm(cursor) && clock.isDistantFuture(parseInt(cursor));
  if (!isFuture || !await usesTimeForm(fetchPage)) return;
  throw new DecisionscopeError("expired_cursor", `The saved cursor ${quote(cursor)} is ${aheadOf(clock)}`, {
    hint: `Check ${clock.name}. If it is right, that cursor would skip changes. ${startAgain}`,
  });
}

export function futureChangeError(
  { decision_id, changed_at }: Change,
  clock: RecordClock,
): DecisionscopeError {
  const message = `The change of ${quote(decision_id)} is dated ${quote(changed_at)}, ${aheadOf(clock)}`;
  return new DecisionscopeError("future_change", message, {
    hint: "Everything up to now was read. Reading past that change would skip others. " +
      `Check ${clock.name}. If it is right, tell the record's operator`,
  });
}

function aheadOf(clock: RecordClock): string {
  return `over ${CLOCK_TOLERANCE_MS / 60_000} minutes ahead of ${clock.name} (${
    new Date(clock.now).toJSON()
  })`;
}
