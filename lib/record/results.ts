/** What each tool returns. Only the fields that the program relies on are checked. */
import * as z from "zod";
import { DecisionscopeError, invalidReply } from "../support/errors.ts";
import { anyValue } from "../schemas/lenient.ts";
import { textSchema, validate } from "../schemas/validation.ts";
import type { ChangePage, Found, FoundRecord, Identity, QueryResult } from "./types.ts";

export const queryResultSchema = z.object({
  hold: anyValue.describe("Present when you must not proceed. It has the reason and a message."),
  result: z.string().describe("found, found_record or no_record. Hold on any other value."),
  answer: anyValue.describe("With found: the decision's text. It may say no."),
  status: anyValue.describe("With found: open, in_progress, blocked or fulfilled."),
  conditions: anyValue.describe("With found: what the decision depends on, or null."),
  supersedes: anyValue.describe("With found: the decisions that this one replaced, newest first."),
  subject: anyValue.describe("With found_record: the answer is its currentAnswer. Hold if that is null."),
  record: anyValue.describe("With no_record, sometimes: why there is no answer."),
});

const textOrNull = z.string("must be text or null").nullable();
const foundSchema: z.ZodType<Found> = z.object({ result: z.literal("found"), answer: textOrNull });
const foundRecordSchema: z.ZodType<FoundRecord> = z.object({
  result: z.literal("found_record"),
  subject: z.object({ currentAnswer: textOrNull.optional() }),
});

export const changeSchema = z.object({ decision_id: z.string(), changed_at: z.string() });

export const pageSchema = z.object({
  changes: z.array(changeSchema).describe("The decisions that changed. Earlier states may be gone."),
  cursor: textSchema.describe("Pass it as since in the next call."),
  has_more: z.boolean().describe("Whether to call again. The next page may still be empty."),
}) satisfies z.ZodType<ChangePage>;

export const identitySchema: z.ZodType<Identity> = z.object({
  org_id: textSchema.describe("The organization."),
  scopes: z.array(z.string()).describe("What the token may do."),
});

/** Callers get the payload itself, since zod's copy would lose unknown fields and the order of keys. */
export function assertResult<T>(schema: z.ZodType<T>, payload: unknown): asserts payload is T {
  try {
    validate(schema, payload, { noun: "field", label: (path) => `field ${path.join(".")}` });
  } catch (error) {
    if (!(error instanceof DecisionscopeError)) throw error;
    throw invalidReply(`The record's result breaks the contract. ${error.message}`);
  }
}

/** A kind of result that the record adds later passes, and `verdictOf` holds on it. */
export function assertQueryResult(payload: unknown): asserts payload is QueryResult {
  assertResult(queryResultSchema, payload);
  const { result } = payload;
  if (result === "found") assertResult(foundSchema, payload);
  if (result === "found_record") assertResult(foundRecordSchema, payload);
}
