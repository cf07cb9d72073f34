/** `list_decision_changes`, with a time to start at and filters that the record itself lacks. */
import * as z from "zod";
import type { Client } from "../client/client.ts";
import { filtersSchema } from "../feed/filters.ts";
import { rejectFutureCursor, replaceFutureCursor } from "../feed/future.ts";
import { findCursorBefore, searchStart } from "../feed/seek.ts";
import { pageSchema } from "../record/results.ts";
import { BEGINNING, cursorToSend, TOOLS } from "../record/tools.ts";
import { CallFeed } from "./call_feed.ts";
import { type ResultPage, withFutureChanges } from "./future_changes.ts";
import { keepingProgress } from "./keep_progress.ts";
import { PageFitter, readMatches } from "./pages.ts";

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
    incomplete: z.string().optional().describe("Present when changes were left out. It says what to do."),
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
  ): Promise<ResultPage & { after?: string }> {
    // A duration such as 7d would mean a later time in the next call, and skip changes.
    const fixedTime = args.after === undefined ? {} : { after: new Date(args.after).toISOString() };
    const feed = new CallFeed(client, signal, this.#rateLimit);
    try {
      const page = await this.#read(feed, args, maxBytes - JSON.stringify(fixedTime).length);
      return { ...await withSafeCursor(page, feed, args.since), ...fixedTime };
    } finally {
      feed.close();
    }
  }

  #read(
    feed: CallFeed,
    { since, after, limit, ...given }: Arguments,
    maxBytes: number,
  ): Promise<ResultPage> {
    const isFiltered = Object.values(given).some(Boolean);
    const query = { limit, maxBytes, filters: { ...given, after, history: !isFiltered } };
    const start = cursorToSend(isFiltered || after !== undefined ? since ?? BEGINNING : since);
    return keepingProgress<ResultPage>(async (save) => {
      const saveCursor = (cursor: string) => save({ changes: [], cursor, has_more: true });
      const from = after === undefined ? start : await findCursorBefore(
        feed.untilFuture(feed.fetchPage, after),
        { time: after, since: searchStart(since), onProgress: saveCursor },
      );
      if (from && from !== start) saveCursor(from);

      const present = isFiltered && from
        ? await readMatches(feed.untilFuture(feed.readAhead.fetchPage), {
          ...query,
          since: from,
          onProgress(progress, fullness) {
            save(progress);
            feed.fullness = fullness;
          },
        })
        : await this.#pages.read(feed.untilFuture(feed.fetchPage), { ...query, since: from });
      if (present.has_more || !feed.hasReachedFuture) return present;
      if (present.cursor !== start) save(present);
      return withFutureChanges(present, feed.fetchPage, query);
    });
  }
}

/** Refuses a `since` from the distant future, and replaces any other cursor from the future. */
async function withSafeCursor(page: ResultPage, feed: CallFeed, since?: string): Promise<ResultPage> {
  if (feed.safeCursors.has(page.cursor)) return page;
  // A page is not finished until it has a cursor.
  const record = { clock: feed.clock, fetchPage: feed.fetchUntilAborted };
  if (since) await rejectFutureCursor(since, { ...record, startAgain: START_AGAIN });
  return keepingProgress(async (save) => ({
    ...page,
    cursor: await replaceFutureCursor(page.cursor, record, (cursor) => save({ ...page, cursor })),
  }));
}
