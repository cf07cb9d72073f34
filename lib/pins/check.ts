/** Compares one pin with what the record says today. */
import { DEMO_ORGANIZATION } from "../settings/names.ts";
import { detailsOf } from "../record/details.ts";
import type { Found, FoundRecord, Query, QueryResult } from "../record/types.ts";
import type { Answer, HoldReason, Verdict } from "../record/verdict.ts";
import { DecisionscopeError } from "../support/errors.ts";
import { isFields } from "../support/json.ts";
import { quote } from "../support/text.ts";
import { entryIdOf, type Pin, type Terms, termsKey, termsOf } from "./pin.ts";

/**
 * How today's answer relates to the pinned one: the record `replaced` that decision, it was `edited`, or the
 * question now finds an entry that the record does not link to it (`unknown`).
 */
export type Relation = "replaced" | "edited" | "unknown";

/** The state of one pin today. Proceed only if the `state` of every pin is `stands`. */
export type PinCheck =
  & { query: Query; pinned: Terms }
  & (
    | { state: "stands"; current: Terms; result: Found | FoundRecord }
    | {
      state: "changed";
      relation: Relation;
      confidence?: number;
      current: Terms;
      result: Found | FoundRecord;
    }
    | { state: "hold"; reason: HoldReason; explanation: string; result: QueryResult }
    | { state: "error"; error: DecisionscopeError }
  );

export const RELATION_WORDS: Record<Relation, string> = {
  replaced: "The record replaced this decision",
  edited: "This decision was edited",
  unknown: "The question now finds an entry that the record does not link to the pinned one",
};

/** The token's organization, or why `whoami` failed. Undefined if it was not asked. */
export type Organization = string | DecisionscopeError | undefined;

export function checkPin(
  pin: Pin,
  outcome: Verdict | DecisionscopeError,
  organization: Organization,
): PinCheck {
  const subject = { query: pin.query, pinned: { answer: pin.answer, conditions: pin.conditions } };
  const failed = (error: DecisionscopeError): PinCheck => ({ state: "error", ...subject, error });
  const whoamiError = organization instanceof DecisionscopeError ? organization : undefined;

  const foreign = typeof organization === "string" && wrongOrganization(pin, organization);
  if (foreign) return failed(foreign);
  // A refused token must not pass for an outage, only because the query met one.
  if (outcome instanceof DecisionscopeError) {
    return failed(outcome.retryable && whoamiError?.retryable === false ? whoamiError : outcome);
  }
  if (outcome.verdict === "hold") {
    const { reason, explanation, result } = outcome;
    return { state: "hold", ...subject, reason, explanation, result };
  }
  const today = { current: termsOf(outcome), result: outcome.result };
  const relation = relationOf(pin, outcome);
  if (!relation) return whoamiError ? failed(whoamiError) : { state: "stands", ...subject, ...today };
  const { confidence } = detailsOf(outcome.result);
  return { state: "changed", ...subject, relation, ...confidence !== undefined && { confidence }, ...today };
}

/** Explains a change that a reader would not see. */
export function invisibleChange(pinned: Terms, current: Terms): string | undefined {
  if (termsKey(pinned) === termsKey(current)) {
    return "The words are the same, but they come from another entry.";
  }
  const visible = ({ answer, conditions }: Terms) =>
    `${answer}${conditions ?? ""}`.replace(/[\s\p{Cf}]/gu, "");
  return visible(pinned) === visible(current)
    ? "They differ only in spacing or invisible characters."
    : undefined;
}

/** Whether the record says no, as opposed to saying nothing. */
export function isBlocking(check: PinCheck): check is Extract<PinCheck, { state: "changed" | "hold" }> {
  return check.state === "changed" || check.state === "hold";
}

/** Equal for errors of one cause. An HTTP error counts by its status, since its text may vary. */
export function causeKey({ status, message }: DecisionscopeError): unknown {
  return status ?? message;
}

/** The error for a pin of another organization than `orgId`. */
export function wrongOrganization({ org_id }: Pin, orgId: string): DecisionscopeError | undefined {
  if (org_id === undefined || org_id === orgId) return undefined;
  const hint = org_id === DEMO_ORGANIZATION
    ? "This pin was made with --demo, from the sample decisions. Delete it, and pin the question in your own record"
    : "Check the token and the address. If they are right, the pin's author must replace it with one from this record";
  return new DecisionscopeError(
    "wrong_organization",
    `The pin belongs to organization ${quote(org_id)}, but the token belongs to ${quote(orgId)}`,
    { hint },
  );
}

/** Undefined if the pin stands. */
function relationOf(pin: Pin, today: Answer): Relation | undefined {
  const id = entryIdOf(today.result);
  const haveIds = Boolean(pin.id && id);
  const isOtherEntry = haveIds && pin.id !== id;
  const isReplaced = supersedes(today.result, pin.answer.normalize());

  if (termsKey(pin) === termsKey(termsOf(today)) && (!isOtherEntry || isReplaced)) return undefined;
  if (isReplaced) return "replaced";
  if (isOtherEntry) return "unknown";
  return haveIds || pin.answer.normalize() === today.answer.normalize() ? "edited" : "unknown";
}

function supersedes(decision: unknown, answer: string): boolean {
  const earlier = isFields(decision) && decision.supersedes;
  if (!isFields(earlier)) return false;
  return (typeof earlier.answer === "string" && earlier.answer.normalize() === answer) ||
    supersedes(earlier, answer);
}
