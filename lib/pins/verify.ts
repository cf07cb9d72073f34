import { type CallOptions, type Client, signalAlone } from "../client/client.ts";
import { DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { MAX_PINS } from "../support/limits.ts";
import { quote } from "../support/text.ts";
import type { Found, FoundRecord, Query, QueryResult } from "../record/types.ts";
import { holdFailure } from "../record/verdict.ts";
import { type GateReason, type Pin, readGate } from "./pin.ts";
import { checkPin, noPins, tooManyPins } from "./pin_file.ts";

const AT_A_TIME = 8;

/** What a pin compares. Progress, owner, dates and confidence are not part of it. */
export interface Terms {
  /** The answer's text. */
  answer: string;
  /** What it depends on. */
  conditions: string | null;
}

/** How one pin fares today. Proceed only if the `state` of every pin is `stands`. */
export type PinCheck =
  & { query: Query; pinned: Terms }
  & (
    | { state: "stands"; current: Terms; result: Found | FoundRecord }
    | { state: "changed"; current: Terms; result: Found | FoundRecord }
    | { state: "hold"; reason: GateReason; explanation: string; result: QueryResult }
    | { state: "error"; error: DecisionscopeError }
  );

/**
 * Checks pins against the record, 8 at a time, and reports each in order. It resolves whatever they say: a pin
 * that could not be checked has the state `error`. It throws if it is given no pin or a malformed one, or is aborted.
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
  options: CallOptions = {},
): Promise<PinCheck[]> {
  signalAlone(options);
  if (!Array.isArray(pins)) {
    throw invalidArgument(
      `The pins must be a list, got ${quote(pins)}`,
      "Read a pin file's text with parsePins",
    );
  }
  if (pins.length === 0) throw noPins();
  if (pins.length > MAX_PINS) throw tooManyPins();

  const checks: PinCheck[] = [];
  // The lanes share one iterator, so each takes the next pin as soon as it is free.
  const waiting = Array.from(pins, checkPin).entries();
  await Promise.all(Array.from({ length: AT_A_TIME }, async () => {
    for (const [index, pin] of waiting) checks[index] = await checkAgainstRecord(client, pin, options);
  }));
  return checks;
}

async function checkAgainstRecord(client: Client, pin: Pin, options: CallOptions): Promise<PinCheck> {
  const { query } = pin;
  const pinned = termsOf(pin);
  try {
    const reading = await readGate(client, query, options);
    if (reading.pin) {
      const current = termsOf(reading.pin);
      const stands = isSameText(current.answer, pinned.answer) &&
        isSameText(current.conditions, pinned.conditions);
      return { state: stands ? "stands" : "changed", query, pinned, current, result: reading.result };
    }
    const { reason, explanation, result } = reading;
    if (reason === "record_unavailable") throw holdFailure(reading);
    return { state: "hold", query, pinned, reason, explanation, result };
  } catch (error) {
    if (!(error instanceof DecisionscopeError) || error.code === "aborted") throw error;
    return { state: "error", query, pinned, error };
  }
}

/** Unicode has two spellings for letters such as é, and some editors change one into the other. */
function isSameText(a: string | null, b: string | null): boolean {
  return a?.normalize() === b?.normalize();
}

function termsOf({ answer, conditions }: Pin): Terms {
  return { answer, conditions };
}
