/** What the text and the Markdown form of a list share. */
import { allowsWork, isReversal } from "../../record/statuses.ts";
import type { Change } from "../../record/types.ts";
import { count } from "../../support/text.ts";
import { parseTimestamp } from "../../support/time.ts";

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

export function whenOf({ changed_at }: Change): { day: string; weekday: string; time: string } {
  const date = new Date(parseTimestamp(changed_at));
  const [day, time] = date.toJSON()?.split("T") ?? ["undated", ""];
  return { day, weekday: WEEKDAYS[date.getUTCDay()] ?? "", time: time.slice(0, 5) };
}

export function byDay(changes: Change[]): Map<string, Change[]> {
  return Map.groupBy(changes, (change) => {
    const { weekday, day } = whenOf(change);
    return `${weekday} ${day}`.trim();
  });
}

export function kindOf(status: string | undefined): "reversed" | "held" | "proceeding" {
  return isReversal(status) ? "reversed" : allowsWork(status) ? "proceeding" : "held";
}

export function listSummary(changes: Change[], noun: "decision" | "change"): string {
  const reversals = changes.filter(({ status }) => typeof status === "string" && isReversal(status)).length;
  return `${count(changes.length, noun)}, ${count(reversals, "reversal")}. Times are UTC.`;
}
