/** Cursors are opaque, but a record's may have the time form: a change's time in milliseconds, `_`, and its id. */
import type { Change } from "../record/types.ts";
import { parseTimestamp } from "../support/time.ts";

/** The time of the last change before a cursor, if the cursor is that change's time form. */
export function timeOfCursor(cursor: string, lastChange: Change | undefined): number | undefined {
  if (!lastChange) return undefined;
  const time = parseTimestamp(lastChange.changed_at);
  return Number.isFinite(time) && cursor === `${Math.floor(time)}_${lastChange.decision_id}`
    ? time
    : undefined;
}
