/** Finds the place in the feed where a time begins. */
import { BEGINNING, cursorToSend } from "../record/tools.ts";
import { DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { MAX_PAGE_SIZE } from "../support/limits.ts";
import { DAY_MS } from "../schemas/time.ts";
import { CursorTrail } from "./cursor_trail.ts";
import { isAtOrAfter } from "./filters.ts";
import { limitIgnored } from "./page_prefix.ts";
import { type FetchPage, readPage } from "./page_reader.ts";
import { timeOfCursor } from "./time_form.ts";

interface Search {
  time: number;
  since: string;
  /** Called with each cursor that the search reaches on its way, from which another search could go on. */
  onProgress?(cursor: string): void;
}

/** Other cursors can look like the time form, so this compares one with its change. An empty feed passes. */
export async function usesTimeForm(fetchPage: FetchPage): Promise<boolean> {
  const { changes, cursor } = await fetchPage({ since: BEGINNING, limit: 1 });
  return changes.length === 0 || timeOfCursor(cursor, changes.at(-1)) !== undefined;
}

/** The cursor that the search for a time starts from. */
export function searchStart(since: string = BEGINNING): string {
  if (cursorToSend(since)) return since;
  throw invalidArgument(
    'The cursor "now" cannot be combined with a time to start after',
    "Give only one of them",
  );
}

/** Where a read starts: at a time, or else at a cursor. Undefined is the head. */
export async function startCursor(
  fetchPage: FetchPage,
  { since, after }: { since?: string; after?: number },
): Promise<string | undefined> {
  if (after === undefined) return cursorToSend(since);
  return await findCursorBefore(fetchPage, { time: after, since: searchStart(since) });
}

/** The record's own cursor just before `time`, and never one before `since`. */
export async function findCursorBefore(
  fetchPage: FetchPage,
  { time, since, onProgress }: Search,
): Promise<string> {
  const trail = new CursorTrail();
  trail.moveTo(since);
  for (let cursor = since, limit = MAX_PAGE_SIZE;;) {
    const page = await readPage(fetchPage, { since: cursor, limit });
    const firstRecent = page.changes.findIndex((change) => isAtOrAfter(time, change));
    if (firstRecent === 0 || (page.changes.length === 0 && !page.has_more)) return cursor;
    if (firstRecent >= limit) throw limitIgnored(page, limit);
    if (firstRecent > 0) {
      // The time begins inside this page. A page of only the older changes ends at the cursor that is needed.
      limit = firstRecent;
      continue;
    }
    trail.rejectRepeat(page);
    const isReached = !page.has_more || (limit < MAX_PAGE_SIZE && page.changes.length === limit);
    if (isReached) return page.cursor;

    const from = cursor === since ? timeOfCursor(page.cursor, page.changes.at(-1)) : undefined;
    cursor = (from !== undefined && await skipAhead(fetchPage, time, from)) || page.cursor;
    trail.moveTo(cursor);
    onProgress?.(cursor);
    limit = MAX_PAGE_SIZE;
  }
}

/**
 * Guesses cursors between `from` and the time. A guess is only tested: what comes back, if anything, is a cursor
 * that the record gave for a change older than the time.
 */
async function skipAhead(
  fetchPage: FetchPage,
  time: number,
  from: number,
): Promise<string | undefined> {
  let adopted: string | undefined;
  let [lower, upper] = [from, time];
  while (upper - lower > DAY_MS) {
    // It bisects on a logarithmic scale, because a quiet weekend is likelier than a quiet year.
    const age = upper === time ? DAY_MS : Math.sqrt((time - lower) * (time - upper));
    const guess = Math.floor(time - age);
    const page = await fetchPage({ since: `${guess}_`, limit: 1 }, true).catch((error) => {
      if (!(error instanceof DecisionscopeError) || error.code === "aborted") throw error;
    });
    if (!page) break;

    const last = page.changes.at(-1);
    if (!last || isAtOrAfter(time, last)) {
      upper = guess;
      continue;
    }
    const reached = timeOfCursor(page.cursor, last);
    if (reached === undefined || reached < guess) break;
    [adopted, lower] = [page.cursor, reached];
  }
  return adopted;
}
