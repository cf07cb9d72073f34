/** A list of decisions for a digest, a wiki or a chat. */
import type { Listing } from "../../log/query.ts";
import type { Change } from "../../record/types.ts";
import { describeDecision } from "./decision_text.ts";
import { byDay, kindOf, listSummary, whenOf } from "./list_groups.ts";
import { bold, bullets, document, heading, type Inline, literal, paragraph } from "./markdown.ts";

const MARKS = { reversed: "❌ ", held: "⏸️ ", proceeding: "" };

export function* markdownList(listing: Listing, isHistory: boolean): Generator<string> {
  yield document([paragraph(listSummary(listing, isHistory))]);
  for (const [day, changesOfDay] of byDay(listing.changes)) {
    yield `\n${document([heading(2, day), bullets(changesOfDay.map(item))])}`;
  }
}

function item(change: Change): Inline[] {
  const { answer = change.decision_id, conditions, owner, due, source, details: { status = "unknown" } } =
    describeDecision(change);
  const labelled = (label: string, text: string | undefined) => text ? [` · ${label}: `, literal(text)] : [];
  return [
    `${MARKS[kindOf(status)]}${whenOf(change).time} `,
    bold(literal(status.replaceAll("_", " "))),
    " ",
    literal(answer),
    ...labelled("Conditions", conditions),
    ...labelled("Owner", owner),
    ...labelled("Due", due),
    ...labelled("Source", source),
  ];
}
