/** The card that `ask` shows to a person. */
import { type Fields, fieldsOf, isFields, textOf } from "../../support/json.ts";
import type { Query } from "../../record/types.ts";
import type { Verdict } from "../../record/verdict.ts";
import { conditionsOf, dayOf, ownerOf, questionOf, sourceOf, statusOf } from "./facts.ts";
import type { Layout, Row } from "./layout.ts";

export function card(
  { verdict, result }: Verdict,
  { query, layout }: { query: Query; layout: Layout },
): string {
  const decision = fieldsOf(result);
  const isHold = verdict === "hold";
  const answer = textOf(decision.answer) ?? textOf(fieldsOf(decision.subject).currentAnswer);
  if (!answer) return "";
  const facts = layout.table([
    ["Conditions", conditionsOf(decision), "yellow"],
    ["Subject", textOf(fieldsOf(decision.subject).label)],
    ["Status", statusOf(decision), isHold ? "red" : undefined],
    ["Owner", ownerOf(decision)],
    ["Director", textOf(decision.director)],
    ["Decided", dayOf(decision.decided_at)],
    ["Due", dayOf(decision.due_at)],
    ["Why", textOf(decision.rationale)],
    ["Source", sourceOf(decision)],
    ["Observed", textOf(fieldsOf(decision.observation).claim)],
  ]);
  const history = layout.table(historyOf(decision));
  return [
    layout.heading(questionOf(query), isHold ? { lead: "ON HOLD  ", leadStyle: "red" } : {}),
    layout.quotation(answer),
    facts,
    history && layout.heading("It replaced, newest first:", { style: "dim" }) + history,
  ].filter(Boolean).join("\n");
}

function historyOf(decision: Fields): Row[] {
  const rows: Row[] = [];
  for (let earlier = decision.supersedes; isFields(earlier); earlier = earlier.supersedes) {
    rows.push([dayOf(earlier.decided_at) ?? "undated", textOf(earlier.answer) ?? "(no text)"]);
  }
  return rows;
}
