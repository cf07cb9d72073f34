import type { Pacer } from "../client/pacer.ts";
import type { Change, ChangePage } from "../record/types.ts";
import type { DecisionscopeError } from "../support/errors.ts";
import { MAX_PAGE_SIZE } from "../support/limits.ts";
import { futureChangeError, rejectFutureCursor, replaceFutureCursor } from "./future.ts";
import { readPageUntil } from "./page_prefix.ts";
import { pacedPages, PageReader, type Start } from "./page_reader.ts";
import { RecordClock } from "./record_clock.ts";
import { SettlingRun } from "./settling.ts";
import { timeOf } from "./time_form.ts";

/** For callers that save cursors. It reads the feed as if it ended before the first change that is not settled. */
export class SettledReader extends PageReader {
  /** The change before which the last page ended the feed, if any. */
  firstUnsettled?: Change;
  /** Set if the last page also left out a change from the distant future. */
  futureError?: DecisionscopeError;
  readonly clock: RecordClock;
  #run?: SettlingRun;

  constructor(readonly pacer: Pacer, start: Start) {
    const clock = new RecordClock();
    super(clock.tracking(pacedPages(pacer)), start);
    this.clock = clock;
  }

  override async *toHead(): AsyncGenerator<ChangePage, void> {
    yield* super.toHead();
    if (this.futureError) throw this.futureError;
  }

  protected override async read(since: string | undefined): Promise<ChangePage> {
    const run = this.#run ?? new SettlingRun(this.fetchPage, this.clock, this.pacer.signal);
    // A failure ends the run too.
    this.#run = undefined;
    const request = { since, limit: MAX_PAGE_SIZE };
    const { page, leftOut } = await readPageUntil(run.fetchWhenSettled, request, run.isUnsettled);
    if (this.isFirstPage && since) await rejectFutureCursor(since, this);
    const cursor = since === undefined ? await replaceFutureCursor(page.cursor, this) : page.cursor;
    if (cursor !== page.cursor) return { changes: [], cursor, has_more: true };

    const distant = leftOut.find((change) => this.clock.isDistantFuture(timeOf(change)));
    this.firstUnsettled = leftOut[0];
    this.futureError = distant && futureChangeError(distant, this.clock);
    // Later changes are left for the next run, so that a run ends on a busy feed too.
    const has_more = page.has_more && !run.isAfterStart(page.changes.at(-1));
    if (has_more) this.#run = run;
    return { ...page, has_more };
  }
}
