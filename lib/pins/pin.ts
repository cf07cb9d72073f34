import { type CallOptions, type Client, signalAlone } from "../client/client.ts";
import { fieldsOf } from "../support/json.ts";
import { checkArguments } from "../record/parameters.ts";
import { hasHaltingStatus, PROCEEDING_STATUSES } from "../record/statuses.ts";
import { quote } from "../support/text.ts";
import { TOOLS } from "../record/tools.ts";
import type { Found, FoundRecord, Query, QueryResult } from "../record/types.ts";
import { holdFailure, type HoldReason, verdictOf } from "../record/verdict.ts";

/** An answer that a person has read and accepted. As JSON it is one line of a pin file. */
export interface Pin {
  /** The format's version. */
  pin: 1;
  /** What was asked. */
  query: Query;
  /** What the record answered. */
  answer: string;
  /** What the answer depended on. */
  conditions: string | null;
}

/** Why a gate holds: as a verdict does, or on a `status` that does not let work go on, such as `blocked`. */
export type GateReason = HoldReason | "status";

type Reading =
  | { pin: Pin; result: Found | FoundRecord }
  | { pin?: undefined; reason: GateReason; explanation: string; result: QueryResult };

/**
 * Asks a question, and returns today's answer as a pin. Read it before you keep it: it may be a no.
 * A hold is thrown, as an error of the code `hold`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { pin } from "@decisionscope/decisionscope";
 * import { createTestRecord } from "@decisionscope/decisionscope/testing";
 *
 * const pinned = await pin(createTestRecord().client(), { question: "Are we shipping dark mode?" });
 * assert.equal(pinned.answer, "Ship dark mode in the March release.");
 * ```
 */
export async function pin(client: Client, query: Query | string, options: CallOptions = {}): Promise<Pin> {
  const asked = typeof query === "string" ? { question: query } : query;
  const reading = await readGate(client, checkQuery(asked), signalAlone(options));
  if (reading.pin) return reading.pin;
  throw holdFailure(reading);
}

/** The query with its keys in one fixed order, so that the same question always makes the same line. */
export function checkQuery(query: unknown): Query {
  return checkArguments(TOOLS.query_decision.parameters, fieldsOf(query)) as unknown as Query;
}

/** What the record says today, by the rules of a gate, which are stricter than a verdict's. */
export async function readGate(client: Client, query: Query, { signal }: CallOptions): Promise<Reading> {
  const { question, ...filters } = query;
  const verdict = verdictOf(await client.queryDecision(question, { ...filters, signal }));
  if (verdict.verdict === "hold") return verdict;

  const { answer, result } = verdict;
  const decision = fieldsOf(result);
  if (hasHaltingStatus(decision)) {
    const explanation = `The decision's status is ${quote(decision.status)}, ` +
      `and a gate passes only ${PROCEEDING_STATUSES.join(", ")}`;
    return { reason: "status", explanation, result };
  }
  const { conditions = null } = decision;
  if (conditions !== null && typeof conditions !== "string") {
    const explanation = `The decision's conditions are ${
      quote(conditions)
    }, not text, so they cannot be compared`;
    return { reason: "unrecognized", explanation, result };
  }
  return { pin: { pin: 1, query, answer, conditions }, result };
}
