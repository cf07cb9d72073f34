/** A list of decisions for a digest, a wiki or a chat. */
import type { ChangeFilters } from "../../feed/filters.ts";
import type { Listing } from "../../log/query.ts";
import { effectiveStatus } from "../../record/statuses.ts";
import type { Change } from "../../record/types.ts";
import { describeDecision } from "../render/decision_text.ts";
import { codeSpan, document, heading, paragraph } from "../render/markdown.ts";
import { byDay, kindOf, listSummary, whenOf } from "./list_groups.ts";

const MARKS = { reversed: "❌ ", held: "⏸️ ", proceeding: "" };

export function* markdownList(listing: Listing, filters: ChangeFilters): Generator<string> {
  yield document([paragraph(listSummary(listing, filters))]);
  for (const [day, changes] of byDay(listing.changes)) {
    // Statuses, owners and dates repeat, so each is written once a day.
    const spans = new Map<string, string>();
    const span = (text: string) => spans.get(text) ?? spans.set(text, codeSpan(text)).get(text)!;
    yield `\n${document([heading(2, day)])}\n${changes.map((change) => item(change, span)).join("")}`;
  }
}

/** Everything outside a `span` is the program's own text, which needs no escaping. */
function item(change: Change, span: (text: string) => string): string {
  const { answer = change.decision_id, conditions, owner, due, source } = describeDecision(change);
  const status = effectiveStatus(change) ?? "unknown";
  const lead = `${MARKS[kindOf(status)]}${whenOf(change).time}`.trim();
  const labelled = Object.entries({ Conditions: conditions, Owner: owner, Due: due, Source: source })
    .map(([label, text]) => text ? ` · ${label}: ${span(text)}` : "");
  return `- ${lead} **${span(status.replaceAll("_", " "))}** ${span(answer)}${labelled.join("")}\n`;
}
