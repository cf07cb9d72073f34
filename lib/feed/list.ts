import * as z from "zod";
import type { Client } from "../client/client.ts";
import { Pacer, type PacingOptions, pacingOptionsSchema } from "../client/pacer.ts";
import { BEGINNING } from "../record/tools.ts";
import type { Change, ChangePage, ChangeStatus } from "../record/types.ts";
import { functionSchema, validateOptions } from "../support/validation.ts";
import { afterOption, filtersSchema, matcherFor } from "./filters.ts";
import { pacedPages, PageReader } from "./page_reader.ts";
import { startCursor } from "./seek.ts";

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
  /** Only decisions that are past their `due_at`, and neither fulfilled nor reversed. */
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
 * or the style of quotes and dashes.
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

/** `hasHistory` says whether a decision came twice, and is worked out only for a history. */
export async function listFromRecord(
  client: Client,
  { signal, onRetry, onProgress, ...filters }: z.output<typeof optionsSchema>,
): Promise<{ changes: Change[]; hasHistory: boolean }> {
  const pacer = new Pacer(client, { signal, onRetry });
  let read = 0;
  function report(page: ChangePage): ChangePage {
    read += page.changes.length;
    onProgress?.(read);
    return page;
  }
  const since = await startCursor((request) => pacedPages(pacer)(request).then(report), {
    since: BEGINNING,
    after: filters.after,
  });

  const isMatch = matcherFor(filters);
  const matches = new Map<string | Change, Change>();
  const ids = new Set<string>();
  let hasHistory = false;
  for await (const page of new PageReader(pacer, { since }).toHead()) {
    for (const change of page.changes) {
      if (filters.history) {
        hasHistory ||= ids.has(change.decision_id);
        ids.add(change.decision_id);
      }
      const key = filters.history ? change : change.decision_id;
      // A later change replaces an earlier one, even if only the earlier one matched.
      matches.delete(key);
      if (isMatch(change)) matches.set(key, change);
    }
    report(page);
  }
  return { changes: [...matches.values()].reverse(), hasHistory };
}
