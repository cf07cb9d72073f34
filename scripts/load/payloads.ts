/** Invented results of a realistic size, made from a number so that any reply can be checked. */
import type { Change, ChangePage } from "../../mod.ts";

export const TOKEN = "rmcp_load_test_token";
export const ORG_ID = "org_load";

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
  const match = { spine: { decision_id: `id of ${question}` }, supersedes: null, confidence: 0.9 };
  return { result: "found", ...decision, answer: answerTo(question), ...match };
}

export const idOf = (index: number): string => `d${String(index).padStart(8, "0")}`;

export interface Feed {
  changes: number;
  /** After this many, the changes are of earlier decisions again. */
  decisions?: number;
  /** It must not fall as the index rises. By default three changes share each second, long ago. */
  timeOf?: (index: number) => number;
  answerOf?: (index: number) => string;
  /** Gives a past due date to the changes for which `isOverdue` holds. */
  hasDueDates?: boolean;
}

export const isOverdue = (index: number): boolean => index % 100 === 1;

const longAgo = (index: number) => Date.UTC(2024, 0) + Math.floor(index / 3) * 1000;

/** A cursor has the time form, as a real record's does. One decision in 100 is dropped. */
export function pageOf(
  { since, limit = 50 }: { since?: string; limit?: number },
  { changes: total, decisions = Infinity, timeOf = longAgo, answerOf, hasDueDates }: Feed,
): ChangePage {
  const cursorAfter = (index: number) => index < 0 ? "0_" : `${timeOf(index)}_${idOf(index % decisions)}`;
  if (since === undefined) return { changes: [], cursor: cursorAfter(total - 1), has_more: false };

  const [time, id] = since.split("_");
  let start = 0;
  for (let end = total; start < end;) {
    const middle = (start + end) >> 1;
    const gap = timeOf(middle) - Number(time);
    if (gap > 0 || (gap === 0 && idOf(middle % decisions) > id)) end = middle;
    else start = middle + 1;
  }
  const length = Math.min(limit, total - start);
  const changes = Array.from({ length }, (_, offset) => start + offset).map((index): Change => ({
    decision_id: idOf(index % decisions),
    ...decision,
    answer: answerOf?.(index) ?? `Decision ${index}`,
    status: index % 100 === 0 ? "dropped" : "open",
    due_at: hasDueDates && isOverdue(index) ? "2026-03-01T00:00:00.000Z" : null,
    changed_at: new Date(timeOf(index)).toISOString(),
  }));
  return {
    changes,
    cursor: length > 0 ? cursorAfter(start + length - 1) : since,
    has_more: length === limit,
  };
}
