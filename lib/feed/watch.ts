import { checkOptions, type Client } from "../client/client.ts";
import { Pacer } from "../client/pacer.ts";
import { sleep } from "../support/abort.ts";
import { DecisionscopeError, type ErrorCode } from "../support/errors.ts";
import { checkValue } from "../record/parameters.ts";
import type { ChangePage } from "../record/types.ts";
import { type DrainOptions, pageReader } from "./drain.ts";
import { INTERVAL } from "./parameters.ts";

const LONGEST_BACKOFF_MS = 60_000;
const LONGEST_RETRY_AFTER_MS = 3_600_000;
/** Waiting cannot mend these. */
const FINAL: ErrorCode[] = ["unauthorized", "forbidden", "stuck_cursor", "aborted"];

/** How to follow the feed. */
export interface WatchOptions extends DrainOptions {
  /** The wait between polls, from 100 to 3,600,000. Defaults to 15,000. */
  intervalMs?: number;
}

/**
 * Reads the feed as `drain` does, then polls for ever. A poll with nothing new yields no page.
 *
 * Before the first page any failure is thrown. After it only a refused token, a cursor that does not advance
 * and an abort are; all else is ridden out.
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
  const { intervalMs = INTERVAL.default * 1000, onRetry, ...feed } = checkOptions(options);
  const parameter = { ...INTERVAL, min: INTERVAL.min * 1000, max: INTERVAL.max * 1000 };
  checkValue(intervalMs, { name: "intervalMs", parameter });
  const pacer = new Pacer(client, options);
  const nextPage = pageReader(pacer, feed);

  async function nextPageAtLast(): Promise<ChangePage> {
    for (let failures = 0;; failures++) {
      try {
        return await nextPage();
      } catch (error) {
        if (!(error instanceof DecisionscopeError) || FINAL.includes(error.code)) throw error;
        const waitMs = waitAfterFailure(error, { intervalMs, failures });
        await onRetry?.(error, waitMs);
        await sleep(waitMs, pacer.signal);
      }
    }
  }

  let last = await nextPage();
  yield last;
  for (;;) {
    if (!last.has_more) await sleep(intervalMs, pacer.signal);
    const page = await nextPageAtLast();
    if (last.has_more || page.cursor !== last.cursor) yield page;
    last = page;
  }
}

export function waitAfterFailure(
  { retryAfterMs = 0 }: DecisionscopeError,
  { intervalMs, failures }: { intervalMs: number; failures: number },
): number {
  const backoffMs = Math.min(intervalMs * 2 ** failures, LONGEST_BACKOFF_MS);
  return Math.max(backoffMs, Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS));
}
