import type * as z from "zod";
import type { Client } from "../client/client.ts";
import { Pacer, type PacingOptions, pacingOptionsSchema } from "../client/pacer.ts";
import { sinceSchema } from "../record/tools.ts";
import type { ChangePage, ChangeStatus } from "../record/types.ts";
import { validateOptions } from "../schemas/validation.ts";
import { afterOption, statusFilterSchema } from "./filters.ts";
import { pacedPages } from "./page_reader.ts";
import { SettledReader } from "./settled_reader.ts";
import { startCursor } from "./seek.ts";

/** Where to start in the feed, and which changes to return. */
export interface DrainOptions extends PacingOptions {
  /** An earlier page's cursor, `"0_"` for the beginning, or `"now"`, which is the default without `after`. */
  since?: string;
  /** Starts at this time, or at `since` if that is later: `"90m"`, `"7d"`, an ISO date or time, or a date. */
  after?: string | Date;
  /** Only returns changes with these statuses. The cursor still moves past the others. */
  status?: readonly ChangeStatus[];
}

export const drainOptionsSchema = pacingOptionsSchema.extend({
  since: sinceSchema,
  after: afterOption,
  status: statusFilterSchema,
});

/**
 * Reads the feed up to its head. A page is fetched only when it is asked for, and may be empty: handle its
 * changes, then save its cursor.
 *
 * It yields a change only once that is 2 seconds old by the record's clock, so right after one it waits up to 4
 * seconds. It ends before a change from the future, and throws `future_change` if that is over 5 minutes ahead.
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
  yield* (await openReader(client, validateOptions(drainOptionsSchema, options))).toHead();
}

export async function openReader(
  client: Client,
  { since, after, status, ...pacing }: z.output<typeof drainOptionsSchema>,
): Promise<SettledReader> {
  const pacer = new Pacer(client, pacing);
  return new SettledReader(pacer, { since: await startCursor(pacedPages(pacer), { since, after }), status });
}
