import * as z from "zod";
import type { Client } from "../client/client.ts";
import { isRejection } from "../client/cursor_hints.ts";
import type { ChangePage } from "../record/types.ts";
import { sleep } from "../support/abort.ts";
import { DecisionscopeError, type ErrorCode } from "../support/errors.ts";
import { INTERVAL_SECONDS } from "../support/limits.ts";
import { validateOptions } from "../schemas/validation.ts";
import { type DrainOptions, drainOptionsSchema, openReader } from "./drain.ts";
import type { SettledReader } from "./settled_reader.ts";

const MAX_BACKOFF_MS = 60_000;
const MAX_RETRY_AFTER_MS = 3_600_000;
const REJECTIONS_BEFORE_EXPIRY = 5;
/** Waiting cannot fix these. */
const FATAL: ErrorCode[] = ["unauthorized", "forbidden", "stuck_cursor", "aborted"];

/** How to follow the feed. */
export interface WatchOptions extends DrainOptions {
  /** The wait between polls, from 100 to 3,600,000. Defaults to 15,000. */
  intervalMs?: number;
}

const optionsSchema = drainOptionsSchema.extend({
  intervalMs: z.number().min(INTERVAL_SECONDS.min * 1000).max(INTERVAL_SECONDS.max * 1000)
    .default(INTERVAL_SECONDS.default * 1000),
});

/**
 * Reads the feed as `drain` does, then polls forever. A poll with nothing new yields no page.
 *
 * Before the first page any failure is thrown. After it only a refused token, a cursor that does not advance
 * or has expired, and an abort are; everything else is retried. A change from the future waits for its time. If
 * that is over 5 minutes ahead, `onRetry` is told once.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { watch } from "@decisionscope/decisionscope";
 * import { createTestRecord } from "@decisionscope/decisionscope/testing";
 *
 * const record = createTestRecord();
 * const pages = watch(record.client(), { intervalMs: 100 });
 * await pages.next(); // The head: no changes, and the cursor for now.
 * record.drop("dark mode");
 * for await (const { changes } of pages) {
 *   assert.equal(changes[0].status, "dropped");
 *   break;
 * }
 * ```
 */
export async function* watch(client: Client, options: WatchOptions = {}): AsyncGenerator<ChangePage, void> {
  const settings = validateOptions(optionsSchema, options);
  let last: ChangePage | undefined;
  for await (const page of poll(await openReader(client, settings), settings.intervalMs)) {
    if (!last || last.has_more || page.cursor !== last.cursor) yield page;
    last = page;
  }
}

/** Yields a page for every poll, even if it has nothing new. */
export async function* poll(reader: SettledReader, intervalMs: number): AsyncGenerator<ChangePage, void> {
  let hasWarned = false;
  for (let page = await reader.next();; page = await nextPageWithRetry(reader, intervalMs)) {
    yield page;
    if (page.has_more) continue;
    if (reader.futureError && !hasWarned) await reader.pacer.onRetry?.(reader.futureError, intervalMs);
    hasWarned = reader.futureError !== undefined;
    await sleep(intervalMs, reader.pacer.signal);
  }
}

async function nextPageWithRetry(reader: SettledReader, intervalMs: number): Promise<ChangePage> {
  for (let failures = 0, rejections = 0;; failures++) {
    try {
      return await reader.next();
    } catch (error) {
      if (!(error instanceof DecisionscopeError) || FATAL.includes(error.code)) throw error;
      rejections = isRejection(error) ? rejections + 1 : 0;
      if (rejections >= REJECTIONS_BEFORE_EXPIRY && await servesHead(reader)) {
        const message = `The record no longer accepts the saved cursor. ${error.message}`;
        throw new DecisionscopeError("expired_cursor", message, { hint: reader.startAgain });
      }
      const waitMs = waitAfterFailure(error, { intervalMs, failures });
      await reader.pacer.onRetry?.(error, waitMs);
      await sleep(waitMs, reader.pacer.signal);
    }
  }
}

/** Tells a cursor that has expired from an endpoint that rejects every call. */
function servesHead({ fetchPage }: SettledReader): Promise<boolean> {
  return fetchPage({ limit: 1 }).then(() => true, () => false);
}

export function waitAfterFailure(
  { retryAfterMs = 0 }: DecisionscopeError,
  { intervalMs, failures }: { intervalMs: number; failures: number },
): number {
  const backoffMs = Math.min(intervalMs * 2 ** failures, MAX_BACKOFF_MS);
  return Math.max(backoffMs, Math.min(retryAfterMs, MAX_RETRY_AFTER_MS));
}
