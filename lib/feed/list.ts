import * as z from "zod";
import type { Client } from "../client/client.ts";
import { Pacer, type PacingOptions, pacingOptionsSchema } from "../client/pacer.ts";
import { BEGINNING } from "../record/tools.ts";
import type { Change, ChangeStatus } from "../record/types.ts";
import { functionSchema, validateOptions } from "../support/validation.ts";
import { PageReader } from "./page_reader.ts";
import { filtersSchema, Selection } from "./selection.ts";

/** Which decisions to list. Every filter applies to a decision's latest change, unless `history` is set. */
export interface ListOptions extends PacingOptions {
  /** Only what changed at or after this time: `"90m"`, `"24h"`, `"7d"`, `"2w"`, an ISO date or time, or a date. */
  after?: string | Date;
  /** Only these statuses. */
  status?: readonly ChangeStatus[];
  /** Only owners whose name contains this, ignoring case. */
  owner?: string;
  /** Only decisions with all these words in their answer, conditions or rationale, ignoring case. */
  search?: string;
  /** Returns every matching change, instead of each decision's latest. */
  history?: boolean;
  /** Called after each page, with how many changes have been read. */
  onProgress?: (changes: number) => void;
}

const optionsSchema = pacingOptionsSchema.extend({
  ...filtersSchema.shape,
  after: z.preprocess((time) => time instanceof Date ? time.toJSON() ?? "" : time, filtersSchema.shape.after)
    .optional(),
  onProgress: functionSchema<ListOptions["onProgress"]>().optional(),
});

/**
 * Each matching decision as it stands now, last changed first. It reads the whole feed.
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
  return await listFromRecord(client, validateOptions(optionsSchema, options));
}

export async function listFromRecord(
  client: Client,
  settings: z.output<typeof optionsSchema>,
): Promise<Change[]> {
  const selection = new Selection(settings);
  let read = 0;
  for await (
    const { changes } of new PageReader(new Pacer(client, settings), { since: BEGINNING }).toHead()
  ) {
    for (const change of changes) selection.add(change);
    settings.onProgress?.(read += changes.length);
  }
  return selection.newestFirst();
}
