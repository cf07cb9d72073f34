/** A list of decisions for a person to read. */
import type { ChangeFilters } from "../../feed/filters.ts";
import type { Listing } from "../../log/query.ts";
import { effectiveStatus } from "../../record/statuses.ts";
import type { Change } from "../../record/types.ts";
import { excerpt } from "../../support/text.ts";
import { describeDecision } from "../render/decision_text.ts";
import type { Layout, Row, Style } from "../render/layout.ts";
import { byDay, kindOf, listSummary, whenOf } from "./list_groups.ts";

const MARKS: Record<ReturnType<typeof kindOf>, [mark: string, Style]> = {
  reversed: ["✗", "red"],
  held: ["!", "yellow"],
  proceeding: ["•", "green"],
};
const LEAD_WIDTH = 15;
const TIMELINE_FIELDS = [
  ["answer", "Text"],
  ["conditions", "Conditions"],
  ["owner", "Owner"],
  ["due", "Due"],
  ["source", "Source"],
] as const;

/** Reversals are in capitals, so that they stand out without colour too. */
function statusLabel(status = "unknown"): [text: string, Style] {
  const [mark, style] = MARKS[kindOf(status)];
  const words = status.replaceAll("_", " ");
  return [`${mark} ${excerpt(kindOf(status) === "reversed" ? words.toUpperCase() : words, 20)}`, style];
}

export function* textList(listing: Listing, filters: ChangeFilters, layout: Layout): Generator<string> {
  const { changes, newest } = listing;
  yield* (filters.history ? timelines : listByDay)(changes, layout);
  // With no match, the age of a log may be the reason.
  if (changes.length > 0 || newest !== undefined) {
    yield layout.heading(listSummary(listing, filters), { style: "dim" });
  }
}

function* listByDay(changes: Change[], layout: Layout): Generator<string> {
  for (const [day, changesOfDay] of byDay(changes)) {
    yield layout.heading(day, { style: "bold" }) +
      changesOfDay.map((change) => entry(change, layout)).join("");
  }
}

function entry(change: Change, layout: Layout): string {
  const { answer = change.decision_id, conditions, owner, due, source, details } = describeDecision(change);
  const [label, leadStyle] = statusLabel(effectiveStatus(change));
  const below = (text: string | undefined, style: Style) =>
    text ? layout.heading(text, { lead: " ".repeat(LEAD_WIDTH), style }) : "";
  const origin = [whenOf(change).time, `Owner: ${owner ?? "not known"}`, due && `Due: ${due}`].filter(Boolean)
    .join(" · ");
  return layout.heading(answer, { lead: `${label} `.padEnd(LEAD_WIDTH), leadStyle }) +
    below(conditions && `Conditions: ${conditions}`, "yellow") +
    below(origin, "dim") +
    below(details.source.state === "unresolved" ? undefined : source, "dim") + "\n";
}

/** One timeline for each decision, oldest change first. */
function* timelines(changes: Change[], layout: Layout): Generator<string> {
  for (const [id, newestFirst] of Map.groupBy(changes, (change) => change.decision_id)) {
    const steps = newestFirst.toReversed();
    const title = describeDecision(newestFirst[0]).answer ?? id;
    const rows = steps.flatMap((change, index) => stepRows(change, { previous: steps[index - 1], title }));
    yield `${layout.heading(title, { style: "bold" })}${layout.table(rows)}\n`;
  }
}

/** A step shows its status, and only the other fields that differ from the step before it. */
function stepRows(change: Change, { previous, title }: { previous?: Change; title: string }): Row[] {
  const now = describeDecision(change);
  const before: Partial<typeof now> = previous
    ? describeDecision(previous)
    : { answer: title, source: "not known" };
  const differences = TIMELINE_FIELDS.flatMap(([key, label]): Row[] => {
    const [old, value] = [before[key], now[key]];
    return old === value || (!previous && !value)
      ? []
      : [["", `${label}: ${value?.replace("\n", " ") ?? "none"}`]];
  });
  const { day, time } = whenOf(change);
  return [[day, [[`${time}  `, "dim"], statusLabel(effectiveStatus(change))]], ...differences];
}
