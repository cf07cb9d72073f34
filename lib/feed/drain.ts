import type { Client } from "../client/client.ts";
import { Pacer } from "../client/pacer.ts";
import type { ChangePage } from "../record/types.ts";
import { validateOptions } from "../support/validation.ts";
import { type DrainOptions, drainOptionsSchema, PageReader } from "./page_reader.ts";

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
  const settings = validateOptions(drainOptionsSchema, options);
  yield* new PageReader(new Pacer(client, settings), settings).toHead();
}
