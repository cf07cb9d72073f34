/** The record's clock, which is the `Date` of its replies. If they have none, this machine's clock stands in. */
import { replyTimeOf } from "../client/http/reply_time.ts";
import { CLOCK_TOLERANCE_MS, DATE_LAG_MS } from "../support/limits.ts";
import type { FetchPage } from "./page_reader.ts";

export class RecordClock {
  /** The `Date` of the latest reply. */
  #date?: number;

  /** Wraps `fetchPage`, so that each reply sets this clock. */
  tracking(fetchPage: FetchPage): FetchPage {
    return async (...request) => {
      const page = await fetchPage(...request);
      this.#date = replyTimeOf(page)?.date;
      return page;
    };
  }

  get now(): number {
    return this.#date ?? Date.now();
  }

  /** Nothing that changes from now on gets an earlier time than this, even if some clock is a little off. */
  get safelyPast(): number {
    return this.now - CLOCK_TOLERANCE_MS;
  }

  isFuture(time: number): boolean {
    return time > this.now + (this.#date === undefined ? CLOCK_TOLERANCE_MS : DATE_LAG_MS);
  }

  /** Whether the time is so far ahead that someone has to be told. */
  isDistantFuture(time: number): boolean {
    return time > this.now + CLOCK_TOLERANCE_MS;
  }

  /** For messages. */
  get name(): string {
    return this.#date === undefined ? "this machine's clock" : "the record's clock";
  }
}
