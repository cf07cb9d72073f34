/** `list_decision_changes`, with a time to start at and filters that the record itself lacks. */
import * as z from "zod";
import type { Client } from "../client/client.ts";
import { filtersSchema } from "../feed/filters.ts";
import { rejectFutureCursor, replaceFutureCursor } from "../feed/future.ts";
import type { FetchPage } from "../feed/page_reader.ts";
import { findCursorBefore, searchStart } from "../feed/seek.ts";
import { pageSchema } from "../record/results.ts";
import { BEGINNING, cursorToSend, TOOLS } from "../record/tools.ts";
import type { ChangePage } from "../record/types.ts";
import { DEFAULT_PAGE_SIZE } from "../support/limits.ts";
import { CallFeed } from "./call_feed.ts";
import { lengthThatFits, PageFitter, readMatches } from "./pages.ts";

const START_AGAIN = "Call again with a time as after, and without since";

export const LIST_CHANGES = {
  ...TOOLS.list_decision_changes,
  description: "List the decisions that changed, oldest first. For a question about time, such as " +
    `"what changed this week?", pass \`after\` (for example 7d) and omit \`since\`. Narrow it with \`status\`, ` +
    "`owner`, `search` and `overdue`; `limit` then counts matches. While `has_more` is true, call again with the " +
    "returned `cursor` as `since`, the returned `after`, and the same filters. An empty page does not mean that " +
    "nothing changed: with `has_more` there is more to read, and with no `after`, filter or cursor (or with " +
    "`since` as `now`) you get only the latest cursor, for polling. A poll repeats a change that is dated in the " +
    "future until its time. A `status` of `dropped` or `superseded` is a reversal, and so is a `lifecycle_state` " +
    "of those, `reversed` or `abandoned`. A page may have fewer changes than `limit`.",
  input: TOOLS.list_decision_changes.input.extend(filtersSchema.omit({ history: true }).shape),
  output: pageSchema.extend({
    after: z.string().optional().describe("The time that was asked for. Pass it as after in the next call."),
  }),
};

type Arguments = z.output<typeof LIST_CHANGES.input>;

/** It keeps what one call learns about the record for the next. */
export class ChangeLister {
  readonly #pages = new PageFitter();
  readonly #rateLimit = { metAt: -Infinity };

  async list(
    args: Arguments,
    { client, signal, maxBytes }: { client: Client; signal: AbortSignal; maxBytes: number },
  ): Promise<ChangePage & { after?: string }> {
    // A duration such as 7d would mean a later time in the next call, and skip changes.
    const fixedTime = args.after === undefined ? {} : { after: new Date(args.after).toISOString() };
    const feed = new CallFeed(client, signal, this.#rateLimit);
    try {
      const page = await this.#read(feed, args, maxBytes - JSON.stringify(fixedTime).length);
      if (args.since) await rejectFutureCursor(args.since, { ...feed, startAgain: START_AGAIN });
      return { ...page, cursor: await replaceFutureCursor(page.cursor, feed), ...fixedTime };
    } finally {
      feed.close();
    }
  }

  async #read(
    feed: CallFeed,
    { since, after, limit, ...filters }: Arguments,
    maxBytes: number,
  ): Promise<ChangePage> {
    const { giveUpAt, onProgress } = feed;
    if (after !== undefined) {
      const search = { time: after, since: searchStart(since), giveUpAt };
      const { cursor, isReached } = await findCursorBefore(feed.untilFuture(feed.fetchPage), search);
      if (!isReached) return { changes: [], cursor, has_more: true };
      since = cursor;
    }

    const isFiltered = Object.values(filters).some(Boolean);
    const readFrom = (since: string | undefined, fetchPage: FetchPage, isSearch: boolean) =>
      isSearch && since
        ? readMatches(fetchPage, {
          since,
          limit,
          maxBytes,
          giveUpAt,
          filters: { ...filters, after },
          onProgress,
        })
        : this.#pages.read(fetchPage, { since, limit, maxBytes });
    const present = await readFrom(
      cursorToSend(isFiltered ? since ?? BEGINNING : since),
      feed.untilFuture(isFiltered ? feed.readAhead.fetchPage : feed.fetchPage),
      isFiltered,
    );
    if (present.has_more || !feed.hasReachedFuture) return present;

    // The cursor stays before these changes, so this page is the last, or an agent would ask for them forever.
    const { changes } = await readFrom(present.cursor, feed.fetchPage, isFiltered || after !== undefined);
    const room = { kept: present.changes, limit: limit ?? DEFAULT_PAGE_SIZE, maxBytes };
    const fitting = changes.slice(0, lengthThatFits({ ...present, changes }, room));
    const isFullBeforeFuture = changes.length > 0 && fitting.length === 0;
    return { ...present, changes: [...present.changes, ...fitting], has_more: isFullBeforeFuture };
  }
}
