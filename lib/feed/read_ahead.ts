/**
 * Speeds up a long read of the feed. The distant past can lose rows but never gains one, so stretches of it are
 * fetched early, each from a cursor that is guessed from a time. The caller still gets the pages in order.
 *
 * A guess is never trusted: its pages are used only from a change at which the caller's own cursor has arrived.
 */
import type { ChangePage } from "../record/types.ts";
import { within } from "../support/abort.ts";
import { DecisionscopeError } from "../support/errors.ts";
import { MAX_PAGE_SIZE } from "../support/limits.ts";
import type { FetchPage } from "./page_reader.ts";
import type { RecordClock } from "./record_clock.ts";
import { Stretch } from "./stretch.ts";

const MAX_REQUESTS = 8;
const MAX_HELD_PAGES = 64;
const PAGES_BEFORE_GUESSING = 4;
/** A guess that has stalled must not hold up the search until its timeout. */
const DROPPED_REQUEST_WAIT_MS = 1000;
/** Stretches overlap by up to a page, so shorter ones waste requests. Longer ones would need more pages held. */
const STRETCH_PAGES = { min: 3, max: 6 };
/**
 * A stretch starts this fraction of a page before the previous one is expected to end. If even one change fell
 * between the two, the previous stretch would need another request to fetch it.
 */
const OVERLAP = 0.05;

interface Source {
  /** For pages that are needed now. It must set the clock. */
  fetchPage: FetchPage;
  /** For pages that are read ahead. It must not repeat a request after a 429. */
  fetchEarly: FetchPage;
  clock: RecordClock;
  /** Asked before each request that reads ahead. */
  isWanted(): boolean;
}

export class ReadAhead {
  hasGuessed = false;
  /** In the feed's order. The caller is in the first. */
  #stretches: Stretch[] = [];
  /** The requests in flight, including those of stretches that were dropped. */
  readonly #requests = new Set<Promise<void>>();
  #pagesInOrder = 0;
  /** Nothing from this time on is read ahead. */
  #end = Infinity;
  #isStopped = false;
  #unexpectedError?: unknown;

  constructor(readonly source: Source) {}

  readonly fetchPage: FetchPage = async (request) => {
    const { since = "", limit } = request;
    // A caller asks for less when it is about to finish, or when pages are too large.
    if (limit !== MAX_PAGE_SIZE) this.#isStopped = true;
    while (true) {
      const held = limit === MAX_PAGE_SIZE && this.#takePageAfter(since);
      this.#startRequests();
      if (held) return held;
      const useful = this.#stretches.flatMap(({ request }) => request ?? []);
      if (useful.length === 0) break;
      await Promise.race(useful);
    }
    // A page that is needed goes alone, so that it cannot fail because the record allows few requests at a time.
    await within(DROPPED_REQUEST_WAIT_MS, Promise.all(this.#requests));
    this.#requests.clear();
    if (this.#unexpectedError) throw this.#unexpectedError;

    const page = await this.source.fetchPage(request);
    this.#end = Math.min(this.#end, this.source.clock.safelyPast);
    if (this.#stretches[0]?.cursor !== since) this.#stretches.unshift(new Stretch(since));
    this.#stretches[0].advance(page);
    this.#dropOvertakenBy(this.#stretches[0]);
    this.#pagesInOrder++;
    return page;
  };

  #takePageAfter(cursor: string): ChangePage | undefined {
    for (const [index, stretch] of this.#stretches.entries()) {
      const page = stretch.takePageAfter(cursor);
      if (!page) continue;
      this.#stretches.splice(0, index);
      return page;
    }
  }

  /** The nearest stretches come first, since the caller needs them first. */
  #startRequests(): void {
    let feedMsPerPage = NaN;
    for (let index = 0; index < this.#stretches.length && this.#mayStartRequest(); index++) {
      const stretch = this.#stretches[index];
      feedMsPerPage = stretch.feedMsPerPage ?? feedMsPerPage;
      if (stretch.hasMore && feedMsPerPage >= 1) this.#split(index, feedMsPerPage);
      const isUnfinished = stretch.hasMore && stretch.lastChangeTime < this.#endOf(index);
      if (this.hasGuessed && isUnfinished) this.#requests.add(stretch.request ??= this.#readOn(stretch));
    }
  }

  #endOf(index: number): number {
    return Math.min(this.#stretches[index + 1]?.start ?? Infinity, this.#end);
  }

  #mayStartRequest(): boolean {
    const held = this.#stretches.reduce((sum, { pages }) => sum + pages.length, this.#requests.size);
    return this.#pagesInOrder >= PAGES_BEFORE_GUESSING && !this.#isStopped && this.source.isWanted() &&
      this.#requests.size < MAX_REQUESTS && held < MAX_HELD_PAGES;
  }

  /** Adds a stretch some pages after this one, if there seems to be room. Near the end they get shorter. */
  #split(index: number, feedMsPerPage: number): void {
    const [{ lastChangeTime }, next] = this.#stretches.slice(index);
    const pagesLeft = (this.#endOf(index) - lastChangeTime) / feedMsPerPage;
    const { min, max } = STRETCH_PAGES;
    // A stretch that already has an end is split only if it is far longer than was planned.
    if (!(pagesLeft > (next ? max + min : min + 1))) return;
    const pages = Math.max(min, Math.min(Math.ceil(pagesLeft / MAX_REQUESTS), max));
    const start = Math.floor(lastChangeTime + (pages - OVERLAP) * feedMsPerPage);
    this.#stretches.splice(index + 1, 0, new Stretch(`${start}_`, start));
    this.hasGuessed = true;
  }

  async #readOn(stretch: Stretch): Promise<void> {
    try {
      const page = await this.source.fetchEarly({ since: stretch.cursor, limit: MAX_PAGE_SIZE });
      if (!stretch.keep(page, this.#end)) this.#end = Math.min(this.#end, stretch.lastChangeTime);
    } catch (error) {
      this.#isStopped = true;
      if (!(error instanceof DecisionscopeError)) this.#unexpectedError = error;
    }
    this.#requests.delete(stretch.request!);
    stretch.request = undefined;
    // The caller may have passed this stretch, and be waiting for a page of its own.
    if (!this.#stretches.includes(stretch)) return;
    this.#dropOvertakenBy(stretch);
    this.#startRequests();
  }

  /** Drops the later stretches that it has passed. Their guesses fell into a quiet period, or have no reply yet. */
  #dropOvertakenBy(stretch: Stretch): void {
    const position = this.#stretches.indexOf(stretch);
    this.#stretches = this.#stretches.filter(({ lastChangeTime }, index) =>
      index <= position || lastChangeTime > stretch.lastChangeTime
    );
  }
}
