import type { Client, PageOptions } from "../client/client.ts";
import { readPageUntil } from "../feed/page_prefix.ts";
import type { FetchPage } from "../feed/page_reader.ts";
import { ReadAhead } from "../feed/read_ahead.ts";
import { RecordClock } from "../feed/record_clock.ts";
import { timeOf } from "../feed/time_form.ts";
import { sleep } from "../support/abort.ts";
import { DecisionscopeError } from "../support/errors.ts";

/** Hosts give up on a call after about a minute, and its last request may still take a whole timeout. */
const CALL_MS = 20_000;
/** A result that is fuller than this would probably fill up before the pages ahead are needed. */
const MAX_FULLNESS_TO_READ_AHEAD = 0.25;
const IN_ORDER_AFTER_RATE_LIMIT_MS = 10 * 60_000;

/** The feed, as one tool call reads it. Once the call's time is up, asking for a page is a transient error. */
export class CallFeed {
  readonly clock = new RecordClock();
  readonly fetchPage: FetchPage;
  readonly readAhead: ReadAhead;
  /** Whether the last page from `untilFuture` ended before a change from the future. */
  hasReachedFuture = false;
  /** The cursors from `untilFuture` that follow a change, and so cannot be from the future. */
  readonly safeCursors = new Set<string>();
  readonly #closed = new AbortController();
  #fullness = 0;

  /** All the calls of a server share `rateLimit`. */
  constructor(client: Client, cancelled: AbortSignal, rateLimit: { metAt: number }) {
    const signal = AbortSignal.any([cancelled, this.#closed.signal]);
    const endsAt = Date.now() + CALL_MS;
    const fetchInTime = (request: PageOptions) =>
      Date.now() < endsAt ? client.listDecisionChanges({ ...request, signal }) : Promise.reject(outOfTime());
    this.fetchPage = this.clock.tracking(fetchInTime);
    this.readAhead = new ReadAhead({
      clock: this.clock,
      fetchPage: this.fetchPage,
      fetchEarly: (request) =>
        fetchInTime({ ...request, retryRateLimits: false }).catch(async (error) => {
          if (error.code !== "rate_limited") throw error;
          rateLimit.metAt = Date.now();
          // The next request in order waits for this one to end.
          await sleep(Math.min(error.retryAfterMs ?? 0, endsAt - Date.now()), signal);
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
      if (page.changes.length > 0) this.safeCursors.add(page.cursor);
      return page;
    };
  }

  /** Aborts the requests that are still reading ahead. */
  close(): void {
    this.#closed.abort();
  }
}

function outOfTime(): DecisionscopeError {
  return new DecisionscopeError(
    "timeout",
    `The record's changes could not be read within ${CALL_MS / 1000} s`,
    {
      hint: "The record is slow. Try again later",
      retryable: true,
    },
  );
}
