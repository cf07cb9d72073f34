import type * as z from "zod";
import { isRejection } from "../client/cursor_hints.ts";
import { type Pacer, type PacingOptions, pacingOptionsSchema } from "../client/pacer.ts";
import { BEGINNING, cursorToSend, sinceSchema } from "../record/tools.ts";
import type { ChangePage, ChangeStatus } from "../record/types.ts";
import { DecisionscopeError, withHint } from "../support/errors.ts";
import { MAX_PAGE_SIZE } from "../support/limits.ts";
import { looksLikeTime } from "../support/time.ts";
import { CursorTrail } from "./cursor_trail.ts";
import { hasStatus, statusFilterSchema } from "./status_filter.ts";

/** Where to start in the feed, and which changes to return. */
export interface DrainOptions extends PacingOptions {
  /** An earlier page's cursor, `"0_"` for the beginning, or `"now"`, which is the default. */
  since?: string;
  /** Only returns changes with these statuses. The cursor still moves past the others. */
  status?: readonly ChangeStatus[];
}

export const drainOptionsSchema = pacingOptionsSchema.extend({
  since: sinceSchema,
  status: statusFilterSchema,
}) satisfies z.ZodType<DrainOptions>;

export const START_AGAIN =
  "Keep the old log, and start a new one with: decisionscope mirror NEW_FILE. It starts " +
  "at the beginning of the feed, or where --after TIME or --since now says. drain and watch take those flags too";

/** Reads the feed page by page. A read that fails leaves the position unchanged. */
export class PageReader {
  readonly #trail = new CursorTrail();
  readonly #statuses: DrainOptions["status"];
  #isFirstPage = true;

  constructor(readonly pacer: Pacer, { since, status }: DrainOptions) {
    const cursor = cursorToSend(since);
    if (cursor !== undefined) this.#trail.moveTo(cursor);
    this.#statuses = status;
  }

  async next(): Promise<ChangePage> {
    const since = this.#trail.current;
    const page = await readPage(pacedPages(this.pacer), { since, limit: MAX_PAGE_SIZE }).catch((error) => {
      const isSaved = since !== undefined && since !== BEGINNING && !looksLikeTime(since);
      if (!isSaved || !this.#isFirstPage || !isRejection(error)) throw error;
      throw withHint(
        error,
        `If this keeps happening, the saved cursor is wrong or has expired. ${START_AGAIN}`,
      );
    });
    this.#isFirstPage = false;
    // An empty last page must return the cursor that was sent. Following another could skip or repeat changes.
    if (page.changes.length === 0 && !page.has_more && since !== undefined) return { ...page, cursor: since };
    this.#trail.rejectRepeat(page);
    const statuses = this.#statuses;
    const changes = page.changes.filter((change) => !statuses || hasStatus(change, statuses));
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
}

export type FetchPage = (request: { since?: string; limit: number }) => Promise<ChangePage>;

export function pacedPages(pacer: Pacer): FetchPage {
  return (request) => pacer.run((client, options) => client.listDecisionChanges({ ...request, ...options }));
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
    return readPage(fetchPage, { since, limit: Math.ceil(limit / 4) });
  }
}
