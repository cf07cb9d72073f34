import { z } from "zod";
import { type Pacer, type PacingOptions, pacingOptionsSchema } from "../client/pacer.ts";
import { STATUSES } from "../record/statuses.ts";
import { cursorToSend, sinceSchema } from "../record/tools.ts";
import type { ChangePage, ChangeStatus } from "../record/types.ts";
import { DecisionscopeError, invalidReply } from "../support/errors.ts";
import { MAX_PAGE_SIZE } from "../support/limits.ts";
import { quote } from "../support/text.ts";
import { CursorTrail } from "./cursor_trail.ts";

/** Where to start in the feed, and which changes to return. */
export interface DrainOptions extends PacingOptions {
  /** An earlier page's cursor, `"0_"` for the beginning, or `"now"`, which is the default. */
  since?: string;
  /** Only returns changes with these statuses. The cursor still moves past the others. */
  status?: readonly ChangeStatus[];
}

export const statusFilterSchema = z.array(z.enum(STATUSES)).min(1, "is empty").optional().meta({
  placeholder: "LIST",
  description: "Only include these statuses, such as dropped,superseded.",
});

export const drainOptionsSchema = pacingOptionsSchema.extend({
  since: sinceSchema,
  status: statusFilterSchema,
}) satisfies z.ZodType<DrainOptions>;

/** Reads the feed page by page. A read that fails leaves the position unchanged. */
export class PageReader {
  readonly #trail = new CursorTrail();
  readonly #statuses: DrainOptions["status"];

  constructor(readonly pacer: Pacer, { since, status }: DrainOptions) {
    const cursor = cursorToSend(since);
    if (cursor !== undefined) this.#trail.moveTo(cursor);
    this.#statuses = status;
  }

  async next(): Promise<ChangePage> {
    const since = this.#trail.current;
    const page = await readPage(this.pacer, { since, limit: MAX_PAGE_SIZE });
    // An empty last page must return the cursor that was sent. Following another could skip or repeat changes.
    if (page.changes.length === 0 && !page.has_more && since !== undefined) return { ...page, cursor: since };
    this.#trail.rejectRepeat(page);
    const filtered = this.#statuses ? filterByStatus(page, this.#statuses) : page;
    this.#trail.moveTo(page.cursor);
    return filtered;
  }

  async *toHead(): AsyncGenerator<ChangePage, void> {
    for (let hasMore = true; hasMore;) {
      const page = await this.next();
      hasMore = page.has_more;
      yield page;
    }
  }
}

/** A page that is too large is requested again with a smaller limit. Otherwise it would block the feed for good. */
export async function readPage(
  pacer: Pacer,
  { since, limit }: { since?: string; limit: number },
): Promise<ChangePage> {
  try {
    return await pacer.run((client, options) => client.listDecisionChanges({ since, limit, ...options }));
  } catch (error) {
    if (!(error instanceof DecisionscopeError) || error.code !== "too_large" || limit === 1) throw error;
    return readPage(pacer, { since, limit: Math.ceil(limit / 4) });
  }
}

function filterByStatus(page: ChangePage, statuses: readonly ChangeStatus[]): ChangePage {
  const changes = page.changes.filter(({ decision_id, status }) => {
    if (typeof status === "string") return statuses.includes(status);
    throw invalidReply(`The change of ${quote(decision_id)} has no text in its field status to filter by`);
  });
  return { ...page, changes };
}
