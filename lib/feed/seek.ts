/** Finds the place in the feed where a time begins. */
import { BEGINNING, cursorToSend } from "../record/tools.ts";
import type { Change } from "../record/types.ts";
import { invalidArgument, invalidReply } from "../support/errors.ts";
import { MAX_PAGE_SIZE } from "../support/limits.ts";
import { parseTimestamp, timeSchema } from "../support/time.ts";
import { CursorTrail } from "./cursor_trail.ts";
import { type FetchPage, readPage } from "./page_reader.ts";

export const afterSchema = timeSchema.optional().meta({
  placeholder: "TIME",
  description: "Only include changes at or after this time: 90m, 24h, 7d or 2w ago, or an ISO date or date " +
    "and time (UTC if it has no zone).",
});

/** A change whose time cannot be read counts as recent, so that it is not silently skipped. */
export function isAtOrAfter(time: number, { changed_at }: Change): boolean {
  return !(parseTimestamp(changed_at) < time);
}

/** The cursor that the search for a time starts from. */
export function searchStart(since: string = BEGINNING): string {
  if (cursorToSend(since)) return since;
  throw invalidArgument(
    'The cursor "now" cannot be combined with a time to start after',
    "Leave out since, or --since",
  );
}

/**
 * The record's cursor just before `time`. Cursors are opaque, so this reads on from `since` until it gets there.
 * With `giveUpAt`, it returns the cursor that it has reached at that time, or when a transient error interrupts it.
 */
export async function findCursorBefore(
  fetchPage: FetchPage,
  { time, since, giveUpAt }: { time: number; since: string; giveUpAt?: number },
): Promise<{ cursor: string; isReached: boolean }> {
  const trail = new CursorTrail();
  trail.moveTo(since);
  for (let cursor = since, limit = MAX_PAGE_SIZE;;) {
    const page = await readPage(fetchPage, { since: cursor, limit }).catch((error) => {
      // Without the progress so far, a caller behind a rate limit would start over and fail at the same place.
      if (giveUpAt === undefined || cursor === since || !error.retryable) throw error;
    });
    if (!page) return { cursor, isReached: false };

    const firstRecent = page.changes.findIndex((change) => isAtOrAfter(time, change));
    if (firstRecent === 0 || (page.changes.length === 0 && !page.has_more)) {
      return { cursor, isReached: true };
    }
    if (firstRecent >= limit) {
      throw invalidReply(`The record sent ${page.changes.length} changes for a limit of ${limit}`);
    }
    if (firstRecent > 0) {
      // The time begins inside this page. A page of only the older changes ends at the cursor that is needed.
      limit = firstRecent;
      continue;
    }
    trail.rejectRepeat(page);
    trail.moveTo(cursor = page.cursor);
    const isReached = !page.has_more || (limit < MAX_PAGE_SIZE && page.changes.length === limit);
    if (isReached || Date.now() >= (giveUpAt ?? Infinity)) return { cursor, isReached };
    limit = MAX_PAGE_SIZE;
  }
}
