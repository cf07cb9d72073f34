/** Invented results of a realistic size, made from a number so that any reply can be checked. */
import type { Change, ChangePage } from "../../mod.ts";

export const TOKEN = "rmcp_load_test_token";

const decision = {
  answer: "",
  status: "open",
  lifecycle_state: "confirmed",
  owner: { state: "owned", name: "Priya", user_id: "u_priya" },
  source: { state: "resolved", system: "slack", ref: "C04/1771", url: "https://slack.example/C04/1771" },
  decided_at: "2026-02-10T10:00:00.000Z",
  due_at: null,
  rationale: "Activation rose in the free-plan beta.",
  conditions: null,
  director: null,
  context: { ticket: "ONB-12" },
} as const;

export const answerTo = (question: string): string => `The answer to ${question}`;

export function foundFor(question: string): object {
  return { result: "found", ...decision, answer: answerTo(question), supersedes: null, confidence: 0.9 };
}

export const idOf = (index: number): string => `d${String(index).padStart(8, "0")}`;

/** The ids of the last `count` changes in a feed of `total`. */
export function lastIds(count: number, total: number): string[] {
  return Array.from({ length: count }, (_, offset) => idOf(total - count + offset));
}

const LONG_AGO = 1_783_000_000_000;
const YESTERDAY = Date.now() - 86_400_000;

/**
 * A page of a feed that has `total` changes, of which the last `recent` are of this week.
 * A cursor is the number of changes before it, and `_`.
 */
export function pageOf(
  { since, limit = 50 }: { since?: string; limit?: number },
  total: number,
  recent = 0,
): ChangePage {
  const timeOf = (index: number) =>
    index < total - recent ? LONG_AGO + Math.floor(index / 3) * 1000 : YESTERDAY - (total - index) * 1000;
  const start = since === undefined ? total : parseInt(since);
  const changes = Array.from({ length: Math.min(limit, total - start) }, (_, offset): Change => ({
    decision_id: idOf(start + offset),
    ...decision,
    answer: `Decision ${start + offset}`,
    changed_at: new Date(timeOf(start + offset)).toISOString(),
  }));
  return { changes, cursor: `${start + changes.length}_`, has_more: changes.length === limit };
}
