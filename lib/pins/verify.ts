import * as z from "zod";
import type { Client } from "../client/client.ts";
import { Pacer, type PacingOptions, pacingOptionsSchema } from "../client/pacer.ts";
import type { Found, FoundRecord, Query, QueryResult } from "../record/types.ts";
import { holdFailure, type HoldReason, type Verdict } from "../record/verdict.ts";
import { DecisionscopeError, type ErrorCode, invalidArgument } from "../support/errors.ts";
import { CONCURRENCY, MAX_PINS, TIMEOUT_SECONDS } from "../support/limits.ts";
import { quote } from "../support/text.ts";
import { functionSchema, validateOptions } from "../support/validation.ts";
import { askRecord, isSameTerms, type Pin, queryKey, type Terms, termsOf, validatePin } from "./pin.ts";
import { noPins, tooManyPins } from "./pin_file.ts";

/** Every other call would fail in the same way. A rate limit gets here only after the pacer has given up. */
const FATAL: ErrorCode[] = ["unauthorized", "forbidden", "certificate", "permission_denied", "rate_limited"];
/** This many transient or HTTP errors in a row, each after its retries, mean that the endpoint is down. */
const MAX_FAILURES_IN_A_ROW = 8;

/** How to check pins. */
export interface VerifyOptions extends PacingOptions {
  /** How many queries to send at once, from 1 to 64. Defaults to 8. */
  concurrency?: number;
  /** The time limit of all calls and waits together, up to 3,600,000. Pins not checked by then are errors. */
  deadlineMs?: number;
  /** Called after each query, with how many are done and how many there are. */
  onProgress?: (done: number, total: number) => void;
}

export const concurrencySchema = z.int().min(CONCURRENCY.min).max(CONCURRENCY.max).default(
  CONCURRENCY.default,
)
  .meta({ placeholder: "N", description: "How many pins to check at once." });

const optionsSchema = pacingOptionsSchema.extend({
  concurrency: concurrencySchema,
  deadlineMs: z.number().min(1).max(TIMEOUT_SECONDS.max * 1000).optional(),
  onProgress: functionSchema<VerifyOptions["onProgress"]>().optional(),
}) satisfies z.ZodType<VerifyOptions>;

/** The state of one pin today. Proceed only if the `state` of every pin is `stands`. */
export type PinCheck =
  & { query: Query; pinned: Terms }
  & (
    | { state: "stands"; current: Terms; result: Found | FoundRecord }
    | { state: "changed"; current: Terms; result: Found | FoundRecord }
    | { state: "hold"; reason: HoldReason; explanation: string; result: QueryResult }
    | { state: "error"; error: DecisionscopeError }
  );

/**
 * Checks pins against the record, and reports each in order. A pin that could not be checked has the state
 * `error`. It throws only if it gets no pin or a malformed one, or is aborted.
 *
 * It asks identical queries once, waits for rate limits, and stops early if the endpoint is down.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { pin, verify } from "@decisionscope/decisionscope";
 * import { createTestRecord } from "@decisionscope/decisionscope/testing";
 *
 * const record = createTestRecord();
 * const client = record.client();
 * const pins = [await pin(client, "Are we shipping dark mode?")];
 * const mayDeploy = async () => (await verify(client, pins)).every((check) => check.state === "stands");
 *
 * assert.equal(await mayDeploy(), true);
 * record.supersede("dark mode", { answer: "Do not ship dark mode." });
 * assert.equal(await mayDeploy(), false);
 * ```
 */
export async function verify(
  client: Client,
  pins: readonly Pin[],
  options: VerifyOptions = {},
): Promise<PinCheck[]> {
  const settings = validateOptions(optionsSchema, options);
  if (!Array.isArray(pins)) {
    throw invalidArgument(
      `The pins must be a list, got ${quote(pins)}`,
      "Read a pin file's text with parsePins",
    );
  }
  if (pins.length === 0) throw noPins();
  if (pins.length > MAX_PINS) throw tooManyPins();

  const checked = Array.from(pins, validatePin);
  const outcomes = await askAll(
    client,
    new Map(checked.map(({ query }) => [queryKey(query), query])),
    settings,
  );
  return checked.map((pin) => compare(pin, outcomes.get(queryKey(pin.query))!));
}

async function askAll(
  client: Client,
  queries: Map<string, Query>,
  { concurrency, deadlineMs, signal, onRetry, onProgress }: z.output<typeof optionsSchema>,
): Promise<Map<string, Verdict | DecisionscopeError>> {
  const stop = new AbortController();
  const pacer = new Pacer(client, {
    onRetry,
    signal: AbortSignal.any(signal ? [signal, stop.signal] : [stop.signal]),
  });
  let failuresInARow = 0;

  async function ask(query: Query): Promise<Verdict | DecisionscopeError> {
    try {
      const verdict = await pacer.run((client, options) => askRecord(client, query, options));
      if (verdict.verdict === "hold" && verdict.reason === "record_unavailable") throw holdFailure(verdict);
      failuresInARow = 0;
      return verdict;
    } catch (error) {
      if (stop.signal.aborted) return stop.signal.reason;
      if (!(error instanceof DecisionscopeError) || error.code === "aborted") throw error;
      failuresInARow = error.retryable || error.status ? failuresInARow + 1 : 0;
      if (FATAL.includes(error.code) || failuresInARow >= MAX_FAILURES_IN_A_ROW) stop.abort(error);
      return error;
    }
  }

  const timer = deadlineMs && setTimeout(() => stop.abort(deadlinePassed(deadlineMs)), deadlineMs);
  const outcomes = new Map<string, Verdict | DecisionscopeError>();
  // The workers share one iterator, so each takes the next query as soon as it is free.
  const waiting = queries.entries();
  await Promise.all(Array.from({ length: concurrency }, async () => {
    for (const [key, query] of waiting) {
      outcomes.set(key, stop.signal.reason ?? await ask(query));
      onProgress?.(outcomes.size, queries.size);
    }
  })).finally(() => clearTimeout(timer));
  return outcomes;
}

function deadlinePassed(deadlineMs: number): DecisionscopeError {
  return new DecisionscopeError("timeout", `The pins were not all checked within ${deadlineMs / 1000} s`, {
    hint: "The record is slow or rate-limited. Try again, or allow more time",
    retryable: true,
  });
}

function compare({ query, answer, conditions }: Pin, outcome: Verdict | DecisionscopeError): PinCheck {
  const pinned = { answer, conditions };
  if (outcome instanceof DecisionscopeError) return { state: "error", query, pinned, error: outcome };
  if (outcome.verdict === "hold") {
    const { reason, explanation, result } = outcome;
    return { state: "hold", query, pinned, reason, explanation, result };
  }
  const current = termsOf(outcome);
  return {
    state: isSameTerms(pinned, current) ? "stands" : "changed",
    query,
    pinned,
    current,
    result: outcome.result,
  };
}
