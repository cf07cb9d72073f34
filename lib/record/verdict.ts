import { DecisionscopeError, recordUnavailable } from "../support/errors.ts";
import { type Fields, fieldsOf, textOf } from "../support/json.ts";
import { PROCEEDING_STATUSES, REVERSED_STATUSES } from "./statuses.ts";
import { excerpt, quote } from "../support/text.ts";
import type { Found, FoundRecord, QueryResult } from "./types.ts";

/** Why there is nothing to act on. */
export type HoldReason =
  | "no_record"
  | "closed"
  | "not_observed"
  | "no_answer"
  | "status"
  | "record_unavailable"
  | "unrecognized";

/** The record has an answer. It is not a yes: "Do not ship" is an answer. */
export interface Answer {
  /** Tells the verdicts apart. */
  verdict: "answer";
  /** The answer's text, never blank. */
  answer: string;
  /** The result as it came. */
  result: Found | FoundRecord;
}

/** The record has nothing to act on. Do not proceed. */
export interface Hold {
  /** Tells the verdicts apart. */
  verdict: "hold";
  /** Why, as a value to branch on. */
  reason: HoldReason;
  /** Why, on one line for a person. */
  explanation: string;
  /** The result as it came. */
  result: QueryResult;
}

/** What a result means for someone who is about to act. */
export type Verdict = Answer | Hold;

type Grounds = [reason: HoldReason, explanation: string];

/**
 * Reduces a result of any shape to an answer or a hold. It never throws, and holds on all that it does not know.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { verdictOf } from "@decisionscope/decisionscope";
 *
 * const verdict = verdictOf({ result: "no_record" });
 * assert.equal(verdict.verdict, "hold");
 * ```
 */
export function verdictOf(result: unknown): Verdict {
  const fields = fieldsOf(result);
  const answer = textOf(fields.result === "found" ? fields.answer : fieldsOf(fields.subject).currentAnswer);
  const check = findPremiseCheck(fields);
  const grounds = groundsToHold(fields, check !== undefined) ??
    (answer ? groundsInDecision(fields, answer) : undefined);
  if (!grounds && answer) return { verdict: "answer", answer, result: result as Answer["result"] };

  const [reason, why] = grounds ?? ["no_answer", "The subject is on record, but has no answer to act on"];
  const heldBecause = textOf(fieldsOf(check).held_because);
  const explanation = heldBecause ? `${why}. The record says: ${excerpt(heldBecause)}` : why;
  return { verdict: "hold", reason, explanation, result: result as QueryResult };
}

/** A hold as an error. A record that could not be read has decided nothing, so that one is a plain failure. */
export function holdFailure(
  { reason, explanation }: { reason: string; explanation: string },
): DecisionscopeError {
  if (reason === "record_unavailable") return recordUnavailable(explanation);
  return new DecisionscopeError("hold", explanation, {
    hint: "Do not proceed. Ask whoever owns the decision, or put the question another way",
  });
}

/** Whether the text is the record's way to say that it could not be read just now. */
export function meansUnavailable(text: unknown): boolean {
  return typeof text === "string" && text.startsWith("record_unavailable:");
}

export function isUnavailable(result: unknown): boolean {
  return meansUnavailable(fieldsOf(fieldsOf(result).record).reason);
}

function groundsToHold(fields: Fields, hasPremiseCheck: boolean): Grounds | undefined {
  if (fields.result === "no_record") return groundsOfNoRecord(fieldsOf(fields.record));
  if (fields.result !== "found" && fields.result !== "found_record") {
    return [
      "unrecognized",
      `The result is of a kind that this version does not know: ${quote(fields.result)}`,
    ];
  }
  const reversal = REVERSED_STATUSES.find((status) => status === textOf(fields.status)?.trim().toLowerCase());
  if (reversal) return ["closed", `The decision was ${reversal}`];
  if (!hasPremiseCheck) return undefined;
  return fields.record
    ? groundsOfNoRecord(fieldsOf(fields.record))
    : ["unrecognized", "The result carries a premise check, which always means hold"];
}

function groundsInDecision(
  { result, status, owner, conditions = null }: Fields,
  answer: string,
): Grounds | undefined {
  if (result === "found" && !PROCEEDING_STATUSES.some((known) => known === status)) {
    const name = textOf(fieldsOf(owner).name);
    const decision = `It says: ${excerpt(answer)} (owner: ${name ? excerpt(name) : "none"})`;
    return ["status", `The decision's status is ${quote(status)}, so work must not go ahead. ${decision}`];
  }
  if (conditions === null || typeof conditions === "string") return undefined;
  return ["unrecognized", `The decision's conditions are ${quote(conditions)}, not text`];
}

function groundsOfNoRecord(record: Fields): Grounds {
  const inBrackets = (value: unknown) => textOf(value) ? ` (${excerpt(value as string)})` : "";
  if (meansUnavailable(record.reason)) {
    return ["record_unavailable", `The record could not be read just now${inBrackets(record.reason)}`];
  }
  if (record.status === "closed") {
    const label = textOf(fieldsOf(record.subject).label);
    const disposition = excerpt(textOf(record.disposition) ?? "closed");
    return ["closed", `The decision${label ? ` on ${quote(label)}` : ""} was ${disposition}`];
  }
  if (record.status === "not_observed") {
    const surfaces = [record.unobserved_surfaces].flat().filter(textOf).join(", ") || "that system";
    return ["not_observed", `The record does not watch ${excerpt(surfaces)}, so its silence proves nothing`];
  }
  return ["no_record", `The record has no confident answer${inBrackets(record.reason)}`];
}

/** A premise check means hold wherever it stands, so the whole result is searched. */
function findPremiseCheck(result: Fields): unknown {
  // A set's iteration reaches what is added during it, and ends on a cycle.
  const objects = new Set([result]);
  for (const object of objects) {
    if (object.premise_check !== undefined && object.premise_check !== null) return object.premise_check;
    for (const value of Object.values(object)) {
      if (typeof value === "object" && value !== null) objects.add(value as Fields);
    }
  }
  return undefined;
}
