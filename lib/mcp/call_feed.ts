import type { Client, PageOptions } from "../client/client.ts";
import { isAtOrAfter } from "../feed/filters.ts";
import { readPageUntil } from "../feed/page_prefix.ts";
import type { FetchPage } from "../feed/page_reader.ts";
import { ReadAhead } from "../feed/read_ahead.ts";
import { RecordClock } from "../feed/record_clock.ts";
import { timeOf } from "../feed/time_form.ts";
import type { Change } from "../record/types.ts";
import { sleep } from "../support/abort.ts";
import { DecisionscopeError } from "../support/errors.ts";

/** After this, a call only finishes the page that it is on. A cursor inside a page takes several requests. */
const NEW_PAGES_MS = 20_000;
/** Hosts give up on a call after about a minute. */
const ABORT_MS = 50_000;
/** A result that is fuller than this would probably fill up before the pages ahead are needed. */
const MAX_FULLNESS_TO_READ_AHEAD = 0.25;
const IN_ORDER_AFTER_RATE_LIMIT_MS = 10 * 60_000;

/** The feed, as one tool call reads it. Running out of time is a transient error. */
export class CallFeed {
  readonly clock = new RecordClock();
  /** It also starts a new page late in the call. */
  readonly fetchUntilAborted: FetchPage;
  readonly fetchPage: FetchPage;
  readonly readAhead: ReadAhead;
  /** Whether the last page from `untilFuture` was cut short. */
  hasReachedFuture = false;
  /** The cursors from `untilFuture` that follow a change, and so cannot be from the future. */
  readonly safeCursors = new Set<string>();
  /** How full the result is, from 0 to 1. */
  fullness = 0;
  readonly #ended = new AbortController();
  readonly #timer = setTimeout(() => this.#ended.abort(), ABORT_MS);

  /** All the calls of a server share `rateLimit`. */
  constructor(client: Client, cancelled: AbortSignal, rateLimit: { metAt: number }) {
    const signal = AbortSignal.any([cancelled, this.#ended.signal]);
    const lateAt = Date.now() + NEW_PAGES_MS;
    const fetch = (request: PageOptions) =>
      client.listDecisionChanges({ ...request, signal }).catch((error) => {
        throw this.#ended.signal.aborted ? outOfTime(ABORT_MS) : error;
      });

    let currentPage: string | undefined;
    this.fetchUntilAborted = this.clock.tracking(fetch);
    this.fetchPage = (request) => {
      if (Date.now() >= lateAt && request.since !== currentPage) {
        return Promise.reject(outOfTime(NEW_PAGES_MS));
      }
      currentPage = request.since;
      return this.fetchUntilAborted(request);
    };
    this.readAhead = new ReadAhead({
      clock: this.clock,
      fetchPage: this.fetchPage,
      fetchEarly: (request) =>
        fetch({ ...request, retryRateLimits: false }).catch(async (error) => {
          if (error.code !== "rate_limited") throw error;
          rateLimit.metAt = Date.now();
          // The next request in order waits for this one to end.
          await sleep(Math.min(error.retryAfterMs ?? 0, lateAt - Date.now()), signal);
          throw error;
        }),
      isWanted: () =>
        client.retries > 0 && this.fullness < MAX_FULLNESS_TO_READ_AHEAD && Date.now() < lateAt &&
        Date.now() > rateLimit.metAt + IN_ORDER_AFTER_RATE_LIMIT_MS,
    });
  }

  /**
   * The same pages, as if the feed ended before the first change from the future. The search for a time can have it
   * end at `after` too, and then does not cut a page twice.
   */
  untilFuture(fetchPage: FetchPage, after?: number): FetchPage {
    const isTooNew = (change: Change) =>
      this.clock.isFuture(timeOf(change)) || (after !== undefined && isAtOrAfter(after, change));
    return async (request) => {
      const { page, leftOut } = await readPageUntil(fetchPage, request, isTooNew);
      this.hasReachedFuture = leftOut.length > 0;
      if (page.changes.length > 0) this.safeCursors.add(page.cursor);
      return page;
    };
  }

  /** Aborts the requests that are still reading ahead. */
  close(): void {
    clearTimeout(this.#timer);
    this.#ended.abort();
  }
}

function outOfTime(ms: number): DecisionscopeError {
  return new DecisionscopeError(
    "timeout",
    `The record's changes could not be read within ${ms / 1000} s`,
    {
      hint: "The record is slow. Try again later",
      retryable: true,
    },
  );
}
