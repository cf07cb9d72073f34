/** Reads the feed for a caller that needs every decision, but in no order. */
import type { Pacer } from "../client/pacer.ts";
import type { Change, ChangePage } from "../record/types.ts";
import { DecisionscopeError } from "../support/errors.ts";
import { CLOCK_TOLERANCE_MS, MAX_PAGE_SIZE } from "../support/limits.ts";
import { guessPage, pacedPages, PageReader } from "./page_reader.ts";
import { timeOf, timeOfCursor } from "./time_form.ts";

const MAX_STRETCHES = 8;
const PAGES_BEFORE_SPLITTING = 4;
/** How far ahead a guess goes. A nearer one saves too little, and a farther one may pass a burst of activity. */
const GUESS_PAGES = { min: 3, max: 12 };

/** Changes from before `readUntil` come again only in the feed's order, followed by all later ones. */
type OnPage = (page: ChangePage, readUntil: number) => void;

/** Passes on a state of every decision that is no older than the start of the read. Some changes come twice. */
export async function readInStretches(pacer: Pacer, since: string, onPage: OnPage): Promise<void> {
  // A row that changes during the read moves to a later time than this.
  const settledUntil = Date.now() - CLOCK_TOLERANCE_MS;
  let lastSettled = { cursor: since, time: -Infinity };
  let hasReadOnInFuture = false;
  const addPage: OnPage = (page, readUntil) => {
    onPage(page, readUntil);
    const time = timeOf(page.changes.at(-1));
    if (time < settledUntil && time > lastSettled.time) lastSettled = { cursor: page.cursor, time };
    if (time > Date.now() && page.has_more) hasReadOnInFuture = true;
  };
  const readInOrder = (cursor: string) => new StretchReader(pacer, addPage).read(new Stretch(cursor));

  const reader = new StretchReader(pacer, addPage);
  // With no retries, a record that refuses one of many requests would fail the read.
  const first = new Stretch(since, pacer.client.retries > 0 ? settledUntil : undefined);
  await reader.read(first).catch((error) => {
    if (!reader.hasSplit || !(error instanceof DecisionscopeError)) throw error;
    // The record may allow few requests at a time. Only the first stretch owes nothing to a guess.
    return readInOrder(first.cursor);
  });
  // In these two cases a row can have moved from a part that was still unread to one that was already read.
  if (reader.hasSplit || hasReadOnInFuture) await readInOrder(lastSettled.cursor);
}

class Stretch {
  /** The change that the record returned for this stretch's guess. The stretch before it ends there. */
  start?: Change;
  /** The time that its last page covered, or 0 if that gives no pace to guess by. */
  pageMs = 0;

  /** Its guesses stay between the time that it has `reached` and `splitsUntil`. */
  constructor(public cursor: string, public splitsUntil = -Infinity, public reached = -Infinity) {}

  get pagesLeft(): number {
    return this.pageMs > 0 ? Math.max(0, (this.splitsUntil - this.reached) / this.pageMs) : 0;
  }
}

/** Reads one stretch to the head, and splits it while fewer than the most requests are in flight. */
class StretchReader {
  hasSplit = false;
  /** In the feed's order. */
  readonly #stretches: Stretch[] = [];
  readonly #running = new Map<Stretch, Promise<void>>();
  readonly #errors: unknown[] = [];
  #pages = 0;

  constructor(readonly pacer: Pacer, readonly onPage: OnPage) {}

  /** After an error it still waits for the requests in flight, so that none competes with what comes next. */
  async read(first: Stretch): Promise<void> {
    this.#stretches.push(first);
    this.#track(first, this.#readOn(first));
    while (this.#running.size > 0) await Promise.all(this.#running.values());
    if (this.#errors.length > 0) throw this.#errors[0];
  }

  #track(stretch: Stretch, reading: Promise<void>): void {
    const finished = reading.catch((error) => void this.#errors.push(error)).then(() => {
      this.#running.delete(stretch);
      this.#split();
    });
    this.#running.set(stretch, finished);
  }

  async #readOn(stretch: Stretch): Promise<void> {
    for await (const page of new PageReader(this.pacer, { since: stretch.cursor }).toHead()) {
      if (!this.#advance(stretch, page)) return;
    }
  }

  /** If the guess fails or is misread, the stretch gets no start, and the one before it reads on. */
  async #readFromGuess(stretch: Stretch, time: number): Promise<void> {
    const page = await guessPage(pacedPages(this.pacer), time, MAX_PAGE_SIZE);
    if (!page || timeOfCursor(page.cursor, page.changes.at(-1)) === undefined) return;
    const [start] = page.changes;
    const isInRange = timeOf(start) >= time && timeOf(start) < stretch.splitsUntil;
    if (!isInRange) return;
    stretch.start = start;
    // Only the reply to one of the record's own cursors can say that the feed ends.
    if (this.#advance(stretch, { ...page, has_more: true })) await this.#readOn(stretch);
  }

  /** Passes a page on, and says whether the stretch needs another. */
  #advance(stretch: Stretch, page: ChangePage): boolean {
    this.onPage(page, Math.min(...[...this.#running.keys()].map(({ reached }) => reached)));
    this.#pages++;
    const { changes, cursor, has_more } = page;
    const hasTimeForm = timeOfCursor(cursor, changes.at(-1)) !== undefined;
    stretch.cursor = cursor;
    stretch.reached = timeOf(changes.at(-1));
    stretch.pageMs = hasTimeForm ? stretch.reached - timeOf(changes[0]) : 0;
    if (!has_more || this.#meetsNextStretch(stretch, changes) || this.#errors.length > 0) return false;
    this.#split();
    return true;
  }

  /** The next one's first change may have moved away, so a later time counts too. The order of ids is unknown. */
  #meetsNextStretch(stretch: Stretch, changes: Change[]): boolean {
    const later = this.#stretches.slice(this.#stretches.indexOf(stretch) + 1);
    const start = later.find(({ start }) => start)?.start;
    if (!start) return false;
    return stretch.reached > timeOf(start) ||
      changes.some((change) => change.decision_id === start.decision_id && timeOf(change) === timeOf(start));
  }

  /** Splits the stretches that have the most left to read. Behind a rate limit, that would only waste requests. */
  #split(): void {
    if (this.#pages < PAGES_BEFORE_SPLITTING || this.#errors.length > 0 || this.pacer.hasPaused) return;
    while (this.#running.size > 0 && this.#running.size < MAX_STRETCHES) {
      const [longest] = [...this.#running.keys()].sort((a, b) => b.pagesLeft - a.pagesLeft);
      const pagesAhead = Math.min(Math.floor(longest.pagesLeft / 2), GUESS_PAGES.max);
      if (pagesAhead < GUESS_PAGES.min) return;
      const time = Math.floor(longest.reached + pagesAhead * longest.pageMs);
      const next = new Stretch(`${time}_`, longest.splitsUntil, time);
      // This stays even if the guess fails, so a record that refuses guesses gets only a few.
      longest.splitsUntil = time;
      this.#stretches.splice(this.#stretches.indexOf(longest) + 1, 0, next);
      this.hasSplit = true;
      this.#track(next, this.#readFromGuess(next, time));
    }
  }
}
