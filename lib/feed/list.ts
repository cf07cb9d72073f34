import * as z from "zod";
import type { Client } from "../client/client.ts";
import { Pacer, type PacingOptions, pacingOptionsSchema } from "../client/pacer.ts";
import { BEGINNING } from "../record/tools.ts";
import type { Change, ChangePage, ChangeStatus } from "../record/types.ts";
import { functionSchema, validateOptions } from "../schemas/validation.ts";
import { LIBRARY_HINTS } from "../settings/hints.ts";
import { afterOption, filtersSchema } from "./filters.ts";
import { pacedPages } from "./page_reader.ts";
import { startCursor } from "./seek.ts";
import { Selection } from "./selection.ts";
import { timeOf } from "./time_form.ts";
import { wholeFeed } from "./whole_feed.ts";

/** Which decisions to list. Every filter applies to a decision's latest change, unless `history` is set. */
export interface ListOptions extends PacingOptions {
  /** Only what changed at or after this time: `"90m"`, `"24h"`, `"7d"`, `"2w"`, an ISO date or time, or a date. */
  after?: string | Date;
  /** Only these statuses. */
  status?: readonly ChangeStatus[];
  /** Only owners whose name contains this, or any of these. */
  owner?: string | readonly string[];
  /** Only decisions with all these words in their answer, conditions, rationale or source. */
  search?: string;
  /** Only decisions that are past their `due_at`, and neither fulfilled nor reversed. A day ends in local time. */
  overdue?: boolean;
  /** Returns every matching change that the feed has, which may be only each decision's latest. */
  history?: boolean;
  /** Called after each page, with how many changes have been read. */
  onProgress?: (changes: number) => void;
}

const optionsSchema = pacingOptionsSchema.extend({
  ...filtersSchema.shape,
  after: afterOption,
  owner: z.preprocess((owner) => typeof owner === "string" ? [owner] : owner, filtersSchema.shape.owner)
    .optional(),
  onProgress: functionSchema<ListOptions["onProgress"]>().optional(),
});

/**
 * Each matching decision as it stands now, last changed first. Text is matched without regard to case, accents
 * or the style of quotes and dashes. A long feed is read with up to 8 requests at once.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { list } from "@decisionscope/decisionscope";
 * import { createTestRecord } from "@decisionscope/decisionscope/testing";
 *
 * const blocked = await list(createTestRecord().client(), { status: ["blocked"] });
 * assert.deepEqual(blocked.map((decision) => decision.answer), ["Offer SSO on the Team plan."]);
 * ```
 */
export async function list(client: Client, options: ListOptions = {}): Promise<Change[]> {
  return (await listFromRecord(client, validateOptions(optionsSchema, options))).changes;
}

/** `hasHistory` says whether a decision came with two times, and is worked out only for a history. */
export async function listFromRecord(
  client: Client,
  { signal, onRetry, onProgress, ...filters }: z.output<typeof optionsSchema>,
  hints = LIBRARY_HINTS,
): Promise<{ changes: Change[]; hasHistory: boolean }> {
  const finished = new AbortController();
  const pacer = new Pacer(client, {
    signal: AbortSignal.any([signal ?? [], finished.signal].flat()),
    onRetry,
  });
  let read = 0;
  function report(page: ChangePage): ChangePage {
    read += page.changes.length;
    onProgress?.(read);
    return page;
  }
  const start = await startCursor((request) => pacedPages(pacer)(request).then(report), {
    after: filters.after,
  });

  const selection = new Selection(filters);
  const timesById = new Map<string, string>();
  let hasHistory = false;
  try {
    for await (const page of wholeFeed(pacer, start ?? BEGINNING, hints)) {
      for (const change of report(page).changes) {
        selection.add(change);
        if (!filters.history) continue;
        hasHistory ||= (timesById.get(change.decision_id) ?? change.changed_at) !== change.changed_at;
        timesById.set(change.decision_id, change.changed_at);
      }
      selection.forgetTimesBefore(timeOf(page.changes.at(-1)));
    }
  } finally {
    // Requests that read ahead may still be running.
    finished.abort();
  }
  return { changes: selection.newestFirst(), hasHistory };
}
