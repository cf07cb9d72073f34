/** The card that `ask` shows to a person. */
import type { Query } from "../../record/types.ts";
import type { Verdict } from "../../record/verdict.ts";
import { isFields } from "../../support/json.ts";
import { describeDecision, questionOf } from "./decision_text.ts";
import type { Layout, Row } from "./layout.ts";

/** Empty for a hold that has no decision behind it. */
export function card(
  { verdict, result }: Verdict,
  { query, layout }: { query: Query; layout: Layout },
): string {
  const { details, ...decision } = describeDecision(result);
  if (!decision.answer) return "";
  const isHold = verdict === "hold";
  const history = layout.table(historyRows(details.supersedes));
  return [
    layout.heading(questionOf(query), isHold ? { lead: "ON HOLD  ", leadStyle: "red" } : {}),
    layout.quotation(decision.answer),
    layout.table([
      ["Conditions", decision.conditions, "yellow"],
      ["Subject", details.subject.label],
      ["Status", decision.status, isHold ? "red" : undefined],
      ["Owner", decision.owner],
      ["Director", details.director],
      ["Decided", decision.decided],
      ["Due", decision.due],
      ["Why", details.rationale],
      ["Source", decision.source],
      ["Observed", details.observation.claim],
      confidenceRow(details.confidence),
    ]),
    history && layout.heading("It replaced, newest first:", { style: "dim" }) + history,
  ].filter(Boolean).join("\n");
}

export function confidenceRow(confidence: number | undefined): Row {
  return ["Confidence", confidence === undefined ? undefined : String(Number(confidence.toFixed(2)))];
}

function historyRows(earlier: unknown): Row[] {
  if (!isFields(earlier)) return [];
  const { decided = "undated", answer = "(no text)", details } = describeDecision(earlier);
  return [[decided, answer], ...historyRows(details.supersedes)];
}
