import { DecisionscopeError, recordUnavailable } from "../support/errors.ts";
import { type Fields, isFields } from "../support/json.ts";
import { lenientObject, lenientText } from "../schemas/lenient.ts";
import { excerpt, quote } from "../support/text.ts";
import { type Details, detailsOf } from "./details.ts";
import { allowsWork, isDead } from "./statuses.ts";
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
  /** The kind of verdict. */
  verdict: "answer";
  /** The answer's text, never blank. */
  answer: string;
  /** The result as the record sent it. */
  result: Found | FoundRecord;
}

/** The record has nothing to act on. Do not proceed. */
export interface Hold {
  /** The kind of verdict. */
  verdict: "hold";
  /** Why, as a value to branch on. */
  reason: HoldReason;
  /** Why, on one line for a person. */
  explanation: string;
  /** The result as the record sent it. */
  result: QueryResult;
}

/** What a result means for someone who is about to act. */
export type Verdict = Answer | Hold;

type Cause = [reason: HoldReason, explanation: string];

const premiseCheckSchema = lenientObject({ held_because: lenientText });

/**
 * Reduces a result of any shape to an answer or a hold. It never throws, and holds on anything unknown.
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
  const details = detailsOf(result);
  const answer = details.result === "found" ? details.answer : details.subject.currentAnswer;
  const premiseCheck = findPremiseCheck(result);
  const cause = causeOfHold(details, { answer, hasPremiseCheck: premiseCheck !== undefined });
  if (!cause && answer) return { verdict: "answer", answer, result: result as Answer["result"] };

  const [reason, why] = cause ?? ["no_answer", "The subject is on record, but has no answer to act on"];
  const { held_because } = premiseCheckSchema.parse(premiseCheck);
  const explanation = held_because ? `${why}. The record says: ${excerpt(held_because)}` : why;
  return { verdict: "hold", reason, explanation, result: result as QueryResult };
}

/** A hold as an error. A record that could not be read has decided nothing, so that is an ordinary failure. */
export function holdFailure({ reason, explanation }: Hold): DecisionscopeError {
  if (reason === "record_unavailable") return recordUnavailable(explanation);
  const next = reason === "status" || reason === "closed" ? "" : ", or rephrase the question";
  return new DecisionscopeError("hold", explanation, {
    hint: `Do not proceed. Ask the decision's owner${next}`,
  });
}

/** Whether the text is how the record says that it could not be read just now. */
export function meansUnavailable(text: string | undefined): boolean {
  return text?.startsWith("record_unavailable:") ?? false;
}

export function isUnavailable(result: unknown): boolean {
  return isFields(result) && "record" in result && meansUnavailable(detailsOf(result).record.reason);
}

function causeOfHold(
  { result, status, owner, conditions = null, record, lifecycle_state, spine, subject }: Details,
  { answer, hasPremiseCheck }: { answer?: string; hasPremiseCheck: boolean },
): Cause | undefined {
  if (result === "no_record") return causeOfNoRecord(record);
  if (result !== "found" && result !== "found_record") {
    return ["unrecognized", `This version does not know this kind of result: ${quote(result)}`];
  }
  const ending = [status, lifecycle_state, spine.lifecycle_state, subject.state].find(isDead);
  if (ending) return ["closed", `The decision was ${ending.trim().toLowerCase()}`];
  if (hasPremiseCheck || record.status === "closed") {
    return record.status || record.reason
      ? causeOfNoRecord(record)
      : ["unrecognized", "The result has a premise check, which always means hold"];
  }
  if (!answer) return undefined;
  if (result === "found" && !allowsWork(status)) {
    const decision = `It says: ${excerpt(answer)} (owner: ${excerpt(owner.name ?? "none")})`;
    return ["status", `The decision's status is ${status ? quote(status) : "missing"}. ${decision}`];
  }
  if (conditions === null || typeof conditions === "string") return undefined;
  return ["unrecognized", `The decision's conditions are ${quote(conditions)}, not text`];
}

function causeOfNoRecord(
  { status, reason, subject, disposition, unobserved_surfaces }: Details["record"],
): Cause {
  const detail = reason ? ` (${excerpt(reason)})` : "";
  if (meansUnavailable(reason)) {
    return ["record_unavailable", `The record could not be read just now${detail}`];
  }
  if (status === "closed") {
    const topic = subject.label ? ` on ${quote(subject.label)}` : "";
    return ["closed", `The decision${topic} was ${excerpt(disposition ?? "closed")}`];
  }
  if (status === "not_observed") {
    const systems = excerpt(unobserved_surfaces.join(", ") || "that system");
    return ["not_observed", `The record does not watch ${systems}, so it cannot tell what was decided there`];
  }
  return ["no_record", `The record has no confident answer${detail}`];
}

/** A premise check means hold at any depth, so the whole result is searched. */
function findPremiseCheck(result: unknown): unknown {
  // Iterating a set also visits what is added meanwhile, and a set cannot loop on a cycle.
  const objects = new Set<Fields>([Object(result)]);
  for (const object of objects) {
    if (object.premise_check !== undefined && object.premise_check !== null) return object.premise_check;
    for (const value of Object.values(object)) {
      if (typeof value === "object" && value !== null) objects.add(value as Fields);
    }
  }
  return undefined;
}
