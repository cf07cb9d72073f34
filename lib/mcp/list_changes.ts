/** `list_decision_changes`, with a time to start at and filters that the record itself lacks. */
import * as z from "zod";
import { afterSchema, filtersSchema, statusFilterSchema } from "../feed/filters.ts";
import type { FetchPage } from "../feed/page_reader.ts";
import { findCursorBefore, searchStart } from "../feed/seek.ts";
import { pageSchema } from "../record/results.ts";
import { BEGINNING, cursorToSend, TOOLS } from "../record/tools.ts";
import type { ChangePage } from "../record/types.ts";
import { textSchema } from "../support/validation.ts";
import { type PageFitter, readMatches } from "./pages.ts";

/** Hosts give up on a call after about a minute. */
const SEARCH_MS = 20_000;

export const LIST_CHANGES = {
  ...TOOLS.list_decision_changes,
  description: "List the decisions that changed, oldest first. For a question about time, such as " +
    `"what changed this week?", pass \`after\` (for example 7d) and omit \`since\`. Narrow it with \`status\`, ` +
    "`owner` and `search`; `limit` then counts matches. While `has_more` is true, call again with the returned " +
    "`cursor` as `since`, the returned `after`, and the same filters. An empty page does not mean that nothing " +
    "changed: with `has_more` there is more to read, and with no `after`, filter or cursor (or with `since` as " +
    "`now`) you get only the latest cursor, for polling. A `status` of `dropped` or `superseded` is a reversal, " +
    "and so is a `lifecycle_state` of those, `reversed` or `abandoned`. A page may have fewer changes than `limit`.",
  input: TOOLS.list_decision_changes.input.extend({
    after: afterSchema,
    status: statusFilterSchema.describe("Only include these statuses."),
    owner: textSchema.optional().describe("Only include owners whose name contains this."),
    search: filtersSchema.shape.search,
  }),
  output: pageSchema.extend({
    after: z.string().optional().describe("The time that was asked for. Pass it as after in the next call."),
  }),
};

export async function listChanges(
  { since, after, limit, status, owner, search }: z.output<typeof LIST_CHANGES.input>,
  { fetchPage, pages, maxBytes }: { fetchPage: FetchPage; pages: PageFitter; maxBytes: number },
): Promise<ChangePage & { after?: string }> {
  const giveUpAt = Date.now() + SEARCH_MS;
  // A duration such as 7d would mean a later time in the next call, and skip changes.
  const fixedTime = after === undefined ? {} : { after: new Date(after).toISOString() };
  if (after !== undefined) {
    const { cursor, isReached } = await findCursorBefore(fetchPage, {
      time: after,
      since: searchStart(since),
      giveUpAt,
    });
    if (!isReached) return { changes: [], cursor, has_more: true, ...fixedTime };
    since = cursor;
  }

  const room = { limit, maxBytes: maxBytes - JSON.stringify(fixedTime).length };
  const start = (status || owner || search) && cursorToSend(since ?? BEGINNING);
  const filters = { status, owner: owner ? [owner] : undefined, search };
  const page = start
    ? await readMatches(fetchPage, { ...room, since: start, giveUpAt, filters })
    : await pages.read(fetchPage, { ...room, since });
  return { ...page, ...fixedTime };
}
