import * as z from "zod";
import { type CallOptions, callOptionsSchema, type Client, type RequestOptions } from "../client/client.ts";
import { querySchema } from "../record/tools.ts";
import type { Query } from "../record/types.ts";
import { type Answer, holdFailure, type HoldReason, type Verdict, verdictOf } from "../record/verdict.ts";
import { invalidArgument } from "../support/errors.ts";
import { isFields } from "../support/json.ts";
import { isBlank, quote } from "../support/text.ts";
import { validate, validateOptions, withoutNulls } from "../support/validation.ts";

/** What a pin compares. Progress, owner, dates and confidence are not part of it. */
export interface Terms {
  /** The answer's text. */
  answer: string;
  /** What the answer depends on. */
  conditions: string | null;
}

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

/** Why a gate holds. Gates and verdicts follow the same rule. */
export type GateReason = HoldReason;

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
  const verdict = await askRecord(client, asked, validateOptions(callOptionsSchema, options));
  if (verdict.verdict === "hold") throw holdFailure(verdict);
  return { pin: 1, query: asked, ...termsOf(verdict) };
}

export const RESTORE_HINT =
  "Check that this is a pin file. If it is, restore the line, or remove it and pin the question again";

const pinSchema: z.ZodType<Pin> = z.strictObject({
  pin: z.literal(1, "must be the number 1"),
  query: z.preprocess(withoutNulls, querySchema),
  answer: z.string().refine((text) => !isBlank(text), "is empty"),
  conditions: z.string("must be text or null").nullable(),
});

/** The copy has its keys in the schema's order, so that the same pin always makes the same line. */
export function validatePin(value: unknown): Pin {
  if (!isFields(value)) throw invalidArgument(`Expected a pin, got ${quote(value)}`, RESTORE_HINT);
  if (typeof value.pin === "number" && value.pin > 1) {
    throw invalidArgument(
      `The pin has format ${value.pin}, which is newer than this version`,
      "Upgrade decisionscope",
    );
  }
  return validate(pinSchema, value, {
    noun: "key",
    label: (path) => `the key "${path.at(-1)}"`,
    hint: RESTORE_HINT,
  });
}

export async function askRecord(
  client: Client,
  { question, ...filters }: Query,
  options?: RequestOptions,
): Promise<Verdict> {
  return verdictOf(await client.queryDecision(question, { ...filters, ...options }));
}

export function termsOf({ answer, result }: Answer): Terms {
  return { answer, conditions: ("conditions" in result ? result.conditions : null) ?? null };
}

// Unicode has two encodings for letters such as é, and some editors convert between them, so compare in NFC.

export function isSameTerms(a: Terms, b: Terms): boolean {
  return a.answer.normalize() === b.answer.normalize() &&
    a.conditions?.normalize() === b.conditions?.normalize();
}

/** Equal for equal queries. */
export function queryKey({ question, type, owner, area, surface }: Query): string {
  return JSON.stringify([question, type, owner, area, surface].map((part) => part?.normalize()));
}

/** A short fingerprint of an answer and its conditions. */
export async function digestOf({ answer, conditions }: Terms): Promise<string> {
  const bytes = new TextEncoder().encode(JSON.stringify([answer.normalize(), conditions?.normalize()]));
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(hash.subarray(0, 6), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
