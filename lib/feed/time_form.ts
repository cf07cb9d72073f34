/** Cursors are opaque, but a record's may have the time form: a change's time in milliseconds, `_`, and its id. */
import type { Change } from "../record/types.ts";
import { parseTimestamp } from "../schemas/time.ts";

/** NaN if there is no change, or its time cannot be read. */
export function timeOf(change: Change | undefined): number {
  return parseTimestamp(change?.changed_at ?? "");
}

/** It has milliseconds from the year 2001 on. Seconds have fewer digits, and microseconds more. */
export function looksLikeTimeForm(cursor: string): boolean {
  return /^\d{13,15}_/.test(cursor);
}

/** The time of the last change before a cursor, if the cursor is that change's time form. */
export function timeOfCursor(cursor: string, lastChange: Change | undefined): number | undefined {
  const time = timeOf(lastChange);
  return Number.isFinite(time) && cursor === `${Math.floor(time)}_${lastChange?.decision_id}`
    ? time
    : undefined;
}
