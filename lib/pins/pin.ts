/** What a pin is, and how one is made. */
import * as z from "zod";
import { type CallOptions, callOptionsSchema, type Client, type RequestOptions } from "../client/client.ts";
import { detailsOf } from "../record/details.ts";
import { querySchema } from "../record/tools.ts";
import type { Query } from "../record/types.ts";
import { type Answer, holdFailure, type Verdict, verdictOf } from "../record/verdict.ts";
import { invalidArgument } from "../support/errors.ts";
import { isFields } from "../support/json.ts";
import { isBlank, quote } from "../support/text.ts";
import { textSchema, validate, validateOptions, withoutNulls } from "../schemas/validation.ts";

/** The words that a pin compares. Progress, owner, dates and confidence are not part of them. */
export interface Terms {
  /** The answer's text. */
  answer: string;
  /** What the answer depends on. */
  conditions: string | null;
}

/** An answer that a person has read and accepted. As JSON it is one line of a pin file. */
export interface Pin {
  /** The format's version. New pins are format 2. */
  pin: 1 | 2;
  /** What was asked. */
  query: Query;
  /** What the record answered. */
  answer: string;
  /** What the answer depended on. */
  conditions: string | null;
  /** In format 2: the organization whose record answered. */
  org_id?: string;
  /** In format 2: the entry that answered, or null if the record gave no id. */
  id?: string | null;
}

/**
 * Asks a question, and returns today's answer as a pin. Read it before you keep it: it may say no.
 * A hold is thrown, as an error with the code `hold`.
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
  const asked = validate(querySchema, withoutNulls(typeof query === "string" ? { question: query } : query));
  const { verdict, orgId } = await askForPin(client, asked, validateOptions(callOptionsSchema, options));
  if (verdict.verdict === "hold") throw holdFailure(verdict);
  return pinFrom(asked, verdict, orgId);
}

/** Everything that a new pin needs, in one round trip. */
export async function askForPin(
  client: Client,
  query: Query,
  options?: CallOptions,
): Promise<{ verdict: Verdict; orgId: string }> {
  const [verdict, { org_id }] = await Promise.all([
    askRecord(client, query, options),
    client.whoami(options),
  ]);
  return { verdict, orgId: org_id };
}

export async function askRecord(
  client: Client,
  { question, ...filters }: Query,
  options?: RequestOptions,
): Promise<Verdict> {
  return verdictOf(await client.queryDecision(question, { ...filters, ...options }));
}

type Answered = Pick<Answer, "answer" | "result">;

export function pinFrom(query: Query, answered: Answered, orgId: string): Pin {
  return { pin: 2, query, ...termsOf(answered), org_id: orgId, id: entryIdOf(answered.result) };
}

export function termsOf({ answer, result }: Answered): Terms {
  return { answer, conditions: ("conditions" in result ? result.conditions : null) ?? null };
}

export function entryIdOf(result: Answer["result"]): string | null {
  const { spine, subject } = detailsOf(result);
  return spine.decision_id ?? subject.subjectId ?? null;
}

export const RESTORE_HINT =
  "Check that this is a pin file. If it is, restore the line, or remove it and pin the question again";

const format1 = z.strictObject({
  pin: z.literal(1),
  query: z.preprocess(withoutNulls, querySchema),
  answer: z.string().refine((text) => !isBlank(text), "is empty"),
  conditions: z.string("must be text or null").nullable(),
});
const format2 = format1.extend({
  pin: z.literal(2, "must be the number 1 or 2"),
  org_id: textSchema,
  id: z.string("must be text or null").refine((text) => !isBlank(text), "is empty").nullable(),
});

/** The copy has its keys in the schema's order, so that the same pin always makes the same line. */
export function validatePin(value: unknown): Pin {
  if (!isFields(value)) throw invalidArgument(`Expected a pin, got ${quote(value)}`, RESTORE_HINT);
  if (typeof value.pin === "number" && value.pin > 2) {
    throw invalidArgument(
      `The pin has format ${value.pin}, which is newer than this version`,
      "Upgrade decisionscope",
    );
  }
  return validate<Pin>(value.pin === 1 ? format1 : format2, value, {
    noun: "key",
    label: (path) => `the key "${path.at(-1)}"`,
    hint: RESTORE_HINT,
  });
}

// Unicode has two encodings for letters such as é, and some editors convert between them, so compare in NFC.

const QUERY_FIELDS = querySchema.keyof().options;

/** Equal for equal queries. */
export function queryKey(query: Query): string {
  return JSON.stringify(QUERY_FIELDS.map((field) => query[field]?.normalize()));
}

/** Equal for equal words. */
export function termsKey({ answer, conditions }: Terms): string {
  return JSON.stringify([answer.normalize(), conditions?.normalize()]);
}

/** Equal for pins that any record would treat alike. */
export function pinKey(pin: Pin): string {
  return queryKey(pin.query) + termsKey(pin) + JSON.stringify([pin.org_id, pin.id]);
}

/** A short fingerprint of an answer, its conditions and its entry. */
export async function digestOf(terms: Terms, id?: string | null): Promise<string> {
  const bytes = new TextEncoder().encode(termsKey(terms) + (id ?? ""));
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(hash.subarray(0, 6), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
