import { type CallOptions, checkOptions, type Client } from "../client.ts";
import { DecisionscopeError, invalidReply } from "../record/error.ts";
import { MAX_PAGE_SIZE } from "../record/limits.ts";
import { checkArguments } from "../record/parameters.ts";
import { quote } from "../record/text.ts";
import type { ChangePage, ChangeStatus } from "../record/types.ts";
import { FEED_PARAMETERS } from "./parameters.ts";

/** How far back a cursor that goes round in a circle is noticed. */
const REMEMBERED_CURSORS = 64;

/** Where to start in the feed, and what to keep. */
export interface DrainOptions extends CallOptions {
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
  const nextPage = pageReader(client, checkOptions(options));
  for (let hasMore = true; hasMore;) {
    const page = await nextPage();
    hasMore = page.has_more;
    yield page;
  }
}

/** Each call reads the page after the last good one. A call that fails leaves the position as it was. */
export function pageReader(client: Client, { signal, ...options }: DrainOptions): () => Promise<ChangePage> {
  const { since, status } = checkArguments(FEED_PARAMETERS, options) as DrainOptions;
  const recent = since === undefined ? [] : [since];

  return async () => {
    const sent = recent.at(-1);
    const page = await client.listDecisionChanges({ since: sent, limit: MAX_PAGE_SIZE, signal });
    const isIdle = page.changes.length === 0 && !page.has_more && page.cursor === sent;
    if (isIdle) return page;
    if (recent.includes(page.cursor)) throw stuckCursor(page.cursor);
    const kept = status ? withStatus(page, status) : page;
    if (recent.push(page.cursor) > REMEMBERED_CURSORS + 1) recent.shift();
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

function stuckCursor(cursor: string): DecisionscopeError {
  return new DecisionscopeError(
    "stuck_cursor",
    `The feed does not advance: the cursor ${quote(cursor)} came again`,
    {
      hint:
        "That page was set aside, since it would repeat changes. Tell whoever runs the endpoint, then resume",
    },
  );
}
