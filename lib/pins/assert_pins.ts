import type { Client } from "../client/client.ts";
import { DecisionscopeError, type ErrorCode, type ErrorDetails } from "../support/errors.ts";
import { excerpt, quote } from "../support/text.ts";
import { isBlocking, type PinCheck, RELATION_WORDS } from "./check.ts";
import type { Pin } from "./pin.ts";
import { verify, type VerifyOptions } from "./verify.ts";

/** What `assertPins` throws when a pin does not stand. */
export class PinCheckError extends DecisionscopeError {
  /** The state of every pin, in order. */
  readonly checks: PinCheck[];

  /** Like a `DecisionscopeError`, with the checks. */
  constructor(code: ErrorCode, message: string, details: ErrorDetails & { checks: PinCheck[] }) {
    super(code, message, details);
    this.checks = details.checks;
  }
}

/**
 * Resolves only if every pin stands. Otherwise it throws an error that has `checks`: with the code `hold` if a
 * pin has changed or is on hold, or else with the code of the first pin that could not be checked.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { assertPins, pin } from "@decisionscope/decisionscope";
 * import { createTestRecord } from "@decisionscope/decisionscope/testing";
 *
 * const record = createTestRecord();
 * const client = record.client();
 * const pins = [await pin(client, "Are we shipping dark mode?")];
 *
 * await assertPins(client, pins);
 * record.supersede("dark mode", { answer: "Do not ship dark mode." });
 * await assert.rejects(assertPins(client, pins), { code: "hold" });
 * ```
 */
export async function assertPins(
  client: Client,
  pins: readonly Pin[],
  options?: VerifyOptions,
): Promise<void> {
  const checks = await verify(client, pins, options);
  const blocking = checks.find(isBlocking);
  if (blocking) {
    const why = blocking.state === "hold"
      ? blocking.explanation
      : `${RELATION_WORDS[blocking.relation]}. It says: ${excerpt(blocking.current.answer)}`;
    throw new PinCheckError("hold", `The pin of ${quote(blocking.query.question)} does not stand. ${why}`, {
      hint: "Do not proceed. The error's checks have the state of every pin",
      checks,
    });
  }
  const error = checks.find((check) => check.state === "error")?.error;
  if (error) throw new PinCheckError(error.code, error.message, { ...error, checks });
}
