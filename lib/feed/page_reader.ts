import { isRejection } from "../client/cursor_hints.ts";
import type { Pacer } from "../client/pacer.ts";
import { BEGINNING } from "../record/tools.ts";
import type { Change, ChangePage } from "../record/types.ts";
import { DecisionscopeError, withHint } from "../support/errors.ts";
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from "../support/limits.ts";
import { looksLikeTime } from "../schemas/time.ts";
import { CursorTrail } from "./cursor_trail.ts";
import { type ChangeFilters, matcherFor } from "./filters.ts";

export interface Start extends Pick<ChangeFilters, "status"> {
  /** Undefined is the head. */
  since?: string;
  /** What to do if the record no longer accepts the cursor. */
  startAgain?: string;
}

/** Reads the feed page by page. A read that fails leaves the position unchanged. */
export class PageReader {
  readonly startAgain: string;
  readonly #trail = new CursorTrail();
  readonly #isMatch: (change: Change) => boolean;
  protected isFirstPage = true;

  constructor(readonly fetchPage: FetchPage, { since, status, startAgain }: Start) {
    if (since !== undefined) this.#trail.moveTo(since);
    this.#isMatch = matcherFor({ status });
    this.startAgain = startAgain ?? 'Start again with a time as after, or with "0_" or "now" as since';
  }

  async next(): Promise<ChangePage> {
    const since = this.#trail.current;
    const page = await this.read(since).catch((error) => {
      const isSaved = since !== undefined && since !== BEGINNING && !looksLikeTime(since);
      if (!isSaved || !this.isFirstPage || !isRejection(error)) throw error;
      throw withHint(
        error,
        `If this keeps happening, the saved cursor is wrong or has expired. ${this.startAgain}`,
      );
    });
    this.isFirstPage = false;
    // An empty last page must return the cursor that was sent. Following another could skip or repeat changes.
    if (page.changes.length === 0 && !page.has_more && since !== undefined) return { ...page, cursor: since };
    this.#trail.rejectRepeat(page);
    const changes = page.changes.filter(this.#isMatch);
    this.#trail.moveTo(page.cursor);
    return { ...page, changes };
  }

  async *toHead(): AsyncGenerator<ChangePage, void> {
    for (let hasMore = true; hasMore;) {
      const page = await this.next();
      hasMore = page.has_more;
      yield page;
    }
  }

  protected read(since: string | undefined): Promise<ChangePage> {
    return readPage(this.fetchPage, { since, limit: MAX_PAGE_SIZE });
  }
}

export type FetchPage = (
  request: { since?: string; limit?: number },
  isGuess?: boolean,
) => Promise<ChangePage>;

/** `maxRetries` limits how often a request is repeated after a 429. */
export function pacedPages(pacer: Pacer, maxRetries = Infinity): FetchPage {
  return (request, isGuess) =>
    pacer.run(
      (client, options) => client.listDecisionChanges({ ...request, ...options }),
      // A reader can do without a guess, so one is not worth waiting out a rate limit for.
      isGuess ? pacer.client.retries : maxRetries,
    );
}

/** A page that is too large is requested again with a smaller limit. Otherwise it would block the feed for good. */
export async function readPage(
  fetchPage: FetchPage,
  { since, limit }: Parameters<FetchPage>[0],
): Promise<ChangePage> {
  try {
    return await fetchPage({ since, limit });
  } catch (error) {
    if (!(error instanceof DecisionscopeError) || error.code !== "too_large" || limit === 1) throw error;
    return readPage(fetchPage, { since, limit: Math.ceil((limit ?? DEFAULT_PAGE_SIZE) / 4) });
  }
}
