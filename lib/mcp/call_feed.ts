import type { Client } from "../client/client.ts";
import { type FetchPage, readPageUntil } from "../feed/page_reader.ts";
import { ReadAhead } from "../feed/read_ahead.ts";
import { RecordClock } from "../feed/record_clock.ts";
import { timeOf } from "../feed/time_form.ts";
import { sleep } from "../support/abort.ts";

/** Hosts give up on a call after about a minute. */
const SEARCH_MS = 20_000;
/** A result that is fuller than this would probably fill up before the pages ahead are needed. */
const MAX_FULLNESS_TO_READ_AHEAD = 0.25;
const IN_ORDER_AFTER_RATE_LIMIT_MS = 10 * 60_000;

/** The feed, as one tool call reads it. */
export class CallFeed {
  readonly giveUpAt = Date.now() + SEARCH_MS;
  readonly clock = new RecordClock();
  readonly fetchPage: FetchPage;
  readonly readAhead: ReadAhead;
  /** Whether the last page from `untilFuture` ended before a change from the future. */
  hasReachedFuture = false;
  readonly #closed = new AbortController();
  #fullness = 0;

  /** All the calls of a server share `rateLimit`. */
  constructor(client: Client, cancelled: AbortSignal, rateLimit: { metAt: number }) {
    const signal = AbortSignal.any([cancelled, this.#closed.signal]);
    this.fetchPage = this.clock.tracking((request) => client.listDecisionChanges({ ...request, signal }));
    this.readAhead = new ReadAhead({
      clock: this.clock,
      fetchPage: this.fetchPage,
      fetchEarly: (request) =>
        client.listDecisionChanges({ ...request, signal, retryRateLimits: false }).catch(async (error) => {
          if (error.code !== "rate_limited") throw error;
          rateLimit.metAt = Date.now();
          // The next request in order waits for this one to end.
          await sleep(Math.min(error.retryAfterMs ?? 0, this.giveUpAt - Date.now()), signal);
          throw error;
        }),
      isWanted: () =>
        client.retries > 0 && this.#fullness < MAX_FULLNESS_TO_READ_AHEAD &&
        Date.now() > rateLimit.metAt + IN_ORDER_AFTER_RATE_LIMIT_MS,
    });
  }

  readonly onProgress = (fullness: number): void => void (this.#fullness = fullness);

  /** The same pages, as if the feed ended before the first change from the future. */
  untilFuture(fetchPage: FetchPage): FetchPage {
    return async (request) => {
      const { page, leftOut } = await readPageUntil(
        fetchPage,
        request,
        (change) => this.clock.isFuture(timeOf(change)),
      );
      this.hasReachedFuture = leftOut.length > 0;
      return page;
    };
  }

  /** Aborts the requests that are still reading ahead. */
  close(): void {
    this.#closed.abort();
  }
}
