/**
 * A cursor skips whatever the record later saves with an earlier time. So it may pass a change only once that change
 * is settled: so old, by the record's clock, that nothing can still be saved before it.
 */
import { type ReplyTime, replyTimeOf } from "../client/http/reply_time.ts";
import type { Change } from "../record/types.ts";
import { sleep } from "../support/abort.ts";
import { DATE_LAG_MS, SETTLE_MS } from "../support/limits.ts";
import type { FetchPage } from "./page_reader.ts";
import type { RecordClock } from "./record_clock.ts";
import { timeOf } from "./time_form.ts";

/** One read to the end of the feed, such as one poll. It has every change that was made before it began. */
export class SettlingRun {
  #firstReply?: ReplyTime;
  #settledUntil = -Infinity;

  /** `fetchPage` must set the clock. */
  constructor(readonly fetchPage: FetchPage, readonly clock: RecordClock, readonly signal: AbortSignal) {}

  /** Fetches the page until all its changes from before this run are settled. It waits 4 seconds in all at most. */
  readonly fetchWhenSettled: FetchPage = async (request) => {
    while (true) {
      const page = await this.fetchPage(request);
      const reply = replyTimeOf(page);
      const first = this.#firstReply ??= reply;
      if (!first) return page;
      // The record may have read the page as early as the request was sent.
      if (reply) this.#settle(reply.date - (reply.receivedAt - reply.sentAt) - SETTLE_MS);

      const awaited = page.changes.findLast((change) =>
        this.isUnsettled(change) && !this.isAfterStart(change)
      );
      if (!awaited) return page;
      const settlesAt = first.receivedAt + (timeOf(awaited) + SETTLE_MS - first.date);
      await sleep(Math.max(0, Math.ceil(settlesAt - performance.now())), this.signal);
      // It is now settled, whatever the next Date says.
      this.#settle(timeOf(awaited));
    }
  };

  /** A change whose time cannot be read is settled, since it would otherwise block the feed for good. */
  readonly isUnsettled = (change: Change): boolean =>
    this.#firstReply ? timeOf(change) > this.#settledUntil : this.clock.isFuture(timeOf(change));

  /** Whether the change was certainly made after this run began. */
  isAfterStart(change: Change | undefined): boolean {
    return this.#firstReply !== undefined && timeOf(change) > this.#firstReply.date + DATE_LAG_MS;
  }

  #settle(time: number): void {
    this.#settledUntil = Math.max(this.#settledUntil, time);
  }
}
