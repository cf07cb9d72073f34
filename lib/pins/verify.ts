import * as z from "zod";
import type { Client } from "../client/client.ts";
import { Pacer, type PacingOptions, pacingOptionsSchema } from "../client/pacer.ts";
import type { Query } from "../record/types.ts";
import { holdFailure, type Verdict } from "../record/verdict.ts";
import { DecisionscopeError, type ErrorCode, invalidArgument, withPrefix } from "../support/errors.ts";
import { CONCURRENCY, MAX_PINS, TIMEOUT_SECONDS } from "../support/limits.ts";
import { pastLimit } from "../support/line_errors.ts";
import { count, quote } from "../support/text.ts";
import { functionSchema, validateOptions } from "../schemas/validation.ts";
import { checkPin, type Organization, type PinCheck } from "./check.ts";
import { askRecord, type Pin, queryKey, validatePin } from "./pin.ts";
import { noPins } from "./pin_file.ts";

/** Every other call would fail in the same way. A rate limit gets here only after the pacer has given up. */
const FATAL: ErrorCode[] = ["unauthorized", "forbidden", "certificate", "permission_denied", "rate_limited"];
const PROXY_LOGIN_REFUSED = 407;
/** This many transient or HTTP errors in a row, each after its retries, mean that the endpoint is down. */
const MAX_FAILURES_IN_A_ROW = 8;

/** How to check pins. */
export interface VerifyOptions extends PacingOptions {
  /** How many queries to send at once, from 1 to 64. Defaults to 8. */
  concurrency?: number;
  /** The time limit of all calls and waits together, up to 3,600,000. Pins not checked by then are errors. */
  deadlineMs?: number;
  /** Called after each query, with how many are done and how many there are. If it throws, so does the check. */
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

/**
 * Checks pins against the record, and reports each in order. A pin that could not be checked has the state
 * `error`. It does not throw when a pin fails, so look at the states, or use `assertPins`.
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
  if (pins.length > MAX_PINS) throw pastLimit(count(MAX_PINS, "pin"));

  return (await checkAgainstRecord(client, Array.from(pins, validatePin), settings)).checks;
}

/** `verify` for valid pins. It asks whose record this is if a pin names an organization, or with `needsOrganization`. */
export async function checkAgainstRecord(
  client: Client,
  pins: Pin[],
  { needsOrganization, ...options }: VerifyOptions & { needsOrganization?: boolean },
): Promise<{ checks: PinCheck[]; organization: Organization }> {
  const { concurrency = CONCURRENCY.default, deadlineMs, signal, onRetry, onProgress } = options;
  const stop = new AbortController();
  const pacer = new Pacer(client, {
    onRetry,
    signal: AbortSignal.any(signal ? [signal, stop.signal] : [stop.signal]),
  });
  let failuresInARow = 0;

  /** The error to report for a call. It throws any that ends the whole check. */
  function reportable(error: unknown): DecisionscopeError {
    if (stop.signal.reason instanceof DecisionscopeError) return stop.signal.reason;
    if (!(error instanceof DecisionscopeError) || error.code === "aborted") throw error;
    return error;
  }

  async function ask(query: Query): Promise<Verdict | DecisionscopeError> {
    try {
      const verdict = await pacer.run((client, options) => askRecord(client, query, options));
      if (verdict.verdict === "hold" && verdict.reason === "record_unavailable") throw holdFailure(verdict);
      failuresInARow = 0;
      return verdict;
    } catch (thrown) {
      const error = reportable(thrown);
      failuresInARow = error.retryable || error.status ? failuresInARow + 1 : 0;
      const isFatal = FATAL.includes(error.code) || error.status === PROXY_LOGIN_REFUSED;
      if (isFatal || failuresInARow >= MAX_FAILURES_IN_A_ROW) stop.abort(error);
      return error;
    }
  }

  const queries = new Map(pins.map(({ query }) => [queryKey(query), query]));
  const outcomes = new Map<string, Verdict | DecisionscopeError>();
  // The workers share one iterator, so each takes the next query as soon as it is free.
  const waiting = queries.entries();
  let hasThrown = false;
  async function work(): Promise<void> {
    try {
      for (const [key, query] of waiting) {
        outcomes.set(key, stop.signal.reason ?? await ask(query));
        if (hasThrown) return;
        onProgress?.(outcomes.size, queries.size);
      }
    } catch (error) {
      hasThrown = true;
      throw error;
    }
  }

  const timer = deadlineMs && setTimeout(() => stop.abort(deadlinePassed(deadlineMs)), deadlineMs);
  try {
    const [organization] = await Promise.all([
      needsOrganization || pins.some(({ org_id }) => org_id !== undefined)
        ? pacer.run((client, options) => client.whoami(options)).then(
          ({ org_id }) => org_id,
          (error) => withPrefix("whoami did not confirm the organization. ", reportable(error)),
        )
        : undefined,
      ...Array.from({ length: concurrency }, work),
    ]);
    const checks = pins.map((pin) => checkPin(pin, outcomes.get(queryKey(pin.query))!, organization));
    return { checks, organization };
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

function deadlinePassed(deadlineMs: number): DecisionscopeError {
  return new DecisionscopeError("timeout", `The pins were not all checked within ${deadlineMs / 1000} s`, {
    hint: "The record is slow or rate-limited. Try again, or allow more time",
    retryable: true,
  });
}
