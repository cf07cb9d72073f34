/** Notices a log that is ahead of its record. Such a log would skip changes, and every run would still succeed. */
import type { FetchPage } from "../feed/page_reader.ts";
import { usesTimeForm } from "../feed/seek.ts";
import { looksLikeTimeForm } from "../feed/time_form.ts";
import { DecisionscopeError } from "../support/errors.ts";
import { quote } from "../support/text.ts";

const CHECK_EVERY_MS = 5 * 60_000;

export class HeadCheck {
  #nextCheckAt = 0;

  constructor(readonly fetchPage: FetchPage, private savedCursor?: string) {}

  /** Call it with each page's cursor, before that page is written. */
  async check(cursor: string): Promise<void> {
    const hasMoved = cursor !== this.savedCursor;
    this.savedCursor = cursor;
    if (hasMoved || Date.now() < this.#nextCheckAt || !looksLikeTimeForm(cursor)) return;
    this.#nextCheckAt = Date.now() + CHECK_EVERY_MS;
    const head = await this.fetchPage({ limit: 1 }).catch(() => undefined);
    if (!head || !isEarlier(head.cursor, cursor)) return;
    if (await usesTimeForm(this.fetchPage).catch(() => false)) throw aheadOfRecord(cursor, head.cursor);
  }
}

/** In the feed's order: by time, then by id. */
function isEarlier(head: string, saved: string): boolean {
  const gap = parseInt(saved) - parseInt(head);
  return /^\d+_/.test(head) && (gap > 0 || (gap === 0 && head < saved));
}

function aheadOfRecord(cursor: string, head: string): DecisionscopeError {
  const problem = `The log's cursor ${quote(cursor)} is ahead of the record's latest, ${quote(head)}`;
  return new DecisionscopeError("expired_cursor", `${problem}, so changes would be missed`, {
    hint: "The record was restored from a backup, is another one, lost rows or had a wrong clock. " +
      "Keep this log, and start a new one with: decisionscope mirror NEW_FILE",
  });
}
