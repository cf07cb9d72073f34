/** Notices a log that is ahead of its record. Such a log would skip changes, and every run would still succeed. */
import type { FetchPage } from "../feed/page_reader.ts";
import { timeOfCursor } from "../feed/time_form.ts";
import type { Change, ChangePage } from "../record/types.ts";
import { DecisionscopeError } from "../support/errors.ts";
import { quote } from "../support/text.ts";
import { DAY_MS } from "../support/time.ts";
import type { LogEnd } from "./end.ts";

const CHECK_EVERY_MS = 5 * 60_000;
/** Milliseconds from the year 2001 on. Seconds have fewer digits, and microseconds more. */
const LOOKS_LIKE_TIME_FORM = /^\d{13,15}_./;

export class HeadCheck {
  #saved?: { cursor: string; change?: Change };
  #nextCheckAt = 0;

  constructor(readonly fetchPage: FetchPage, readonly isFiltered: boolean, log?: LogEnd) {
    this.#saved = log && { cursor: log.checkpoint.cursor, change: log.changeAtCursor };
  }

  /** Call it with each page, before that page is written. */
  async check({ changes, cursor }: ChangePage): Promise<void> {
    if (cursor !== this.#saved?.cursor) {
      this.#saved = { cursor, change: changes.at(-1) };
      return;
    }
    if (Date.now() < this.#nextCheckAt || !this.#hasTimeForm(this.#saved)) return;
    this.#nextCheckAt = Date.now() + CHECK_EVERY_MS;
    if (parseInt(cursor) > Date.now() + DAY_MS) {
      throw aheadOfRecord(cursor, "is over a day ahead of this machine's clock");
    }
    const head = await this.fetchPage({ limit: 1 }).catch(() => undefined);
    if (head && isEarlier(head.cursor, cursor)) {
      throw aheadOfRecord(cursor, `is ahead of the record's latest, ${quote(head.cursor)}`);
    }
  }

  /** Only the cursor's own change proves its form. A log that is filtered or has no change yet lacks that. */
  #hasTimeForm({ cursor, change }: { cursor: string; change?: Change }): boolean {
    if (!change || this.isFiltered) return LOOKS_LIKE_TIME_FORM.test(cursor);
    return timeOfCursor(cursor, change) !== undefined;
  }
}

/** In the feed's order: by time, then by id. */
function isEarlier(head: string, saved: string): boolean {
  const gap = parseInt(saved) - parseInt(head);
  return /^\d+_/.test(head) && (gap > 0 || (gap === 0 && head < saved));
}

function aheadOfRecord(cursor: string, problem: string): DecisionscopeError {
  return new DecisionscopeError(
    "expired_cursor",
    `The log's cursor ${quote(cursor)} ${problem}, so changes would be missed`,
    {
      hint: "The record was restored from a backup, is another one, lost rows or had a wrong clock. " +
        "Keep this log, and start a new one with: decisionscope mirror NEW_FILE",
    },
  );
}
