import { checkOptions, type Client } from "../client/client.ts";
import { Pacer, type PacingOptions } from "../client/pacer.ts";
import { cursorToSend } from "../record/tools.ts";
import { DecisionscopeError, invalidReply } from "../support/errors.ts";
import { MAX_PAGE_SIZE } from "../support/limits.ts";
import { checkArguments } from "../record/parameters.ts";
import { quote } from "../support/text.ts";
import type { ChangePage, ChangeStatus } from "../record/types.ts";
import { CursorTrail } from "./cursor_trail.ts";
import { FEED_PARAMETERS } from "./parameters.ts";

/** Where to start in the feed, and what to keep. */
export interface DrainOptions extends PacingOptions {
  /** An earlier page's cursor, or `"0_"` for the beginning. Without it the feed starts from now. */
  since?: string;
  /** Keeps changes with these statuses alone. The cursor still moves past the others. */
  status?: readonly ChangeStatus[];
}

/**
 * Reads the feed up to its head. A page is fetched only when it is asked for, and may be empty: handle its
 * changes, then save its cursor.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { drain } from "@decisionscope/decisionscope";
 * import { createTestRecord } from "@decisionscope/decisionscope/testing";
 *
 * const dropped = [];
 * let cursor = "0_";
 * for await (const page of drain(createTestRecord().client(), { since: cursor, status: ["dropped"] })) {
 *   dropped.push(...page.changes.map((change) => change.answer));
 *   cursor = page.cursor;
 * }
 * assert.deepEqual(dropped, ["Move the workers to Kubernetes."]);
 * ```
 */
export async function* drain(client: Client, options: DrainOptions = {}): AsyncGenerator<ChangePage, void> {
  const nextPage = pageReader(new Pacer(client, checkOptions(options)), options);
  for (let hasMore = true; hasMore;) {
    const page = await nextPage();
    hasMore = page.has_more;
    yield page;
  }
}

/** Each call reads the page after the last good one. A call that fails leaves the position as it was. */
export function pageReader(
  pacer: Pacer,
  { signal: _, onRetry: __, ...options }: DrainOptions,
): () => Promise<ChangePage> {
  const { since, status } = checkArguments(FEED_PARAMETERS, options) as DrainOptions;
  const trail = new CursorTrail();
  if (cursorToSend(since)) trail.moveTo(since!);

  async function fetchPage(limit: number): Promise<ChangePage> {
    try {
      return await pacer.run((client, options) =>
        client.listDecisionChanges({ since: trail.current, limit, ...options })
      );
    } catch (error) {
      // Otherwise one page of large changes would block the feed for good.
      const mayFit = error instanceof DecisionscopeError && error.code === "too_large" && limit > 1;
      if (mayFit) return fetchPage(Math.ceil(limit / 4));
      throw error;
    }
  }

  return async () => {
    const page = await fetchPage(MAX_PAGE_SIZE);
    // An empty last page must return the cursor that was sent. To follow another could skip or repeat changes.
    const isIdle = page.changes.length === 0 && !page.has_more;
    if (isIdle && trail.current !== undefined) return { ...page, cursor: trail.current };
    trail.refuseRepeat(page);
    const kept = status ? withStatus(page, status) : page;
    trail.moveTo(page.cursor);
    return kept;
  };
}

function withStatus(page: ChangePage, statuses: readonly ChangeStatus[]): ChangePage {
  const unsorted = page.changes.find((change) => typeof change.status !== "string");
  if (unsorted) {
    throw invalidReply(
      `The change of ${quote(unsorted.decision_id)} has no text in its field status to filter by`,
    );
  }
  return { ...page, changes: page.changes.filter((change) => statuses.includes(change.status)) };
}
