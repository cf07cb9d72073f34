/** What the text and the Markdown form of a list share. */
import type { Listing } from "../../log/query.ts";
import { allowsWork, effectiveStatus, isDead } from "../../record/statuses.ts";
import type { Change } from "../../record/types.ts";
import { count } from "../../support/text.ts";
import { parseTimestamp } from "../../support/time.ts";

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

export function whenOf(
  { changed_at }: Pick<Change, "changed_at">,
): { day: string; weekday: string; time: string } {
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
  return isDead(status) ? "reversed" : allowsWork(status) ? "proceeding" : "held";
}

export function listSummary({ changes, newest }: Listing, isHistory: boolean): string {
  const reversals = changes.filter((change) => isDead(effectiveStatus(change))).length;
  const totals = `${count(changes.length, isHistory ? "change" : "decision")}, ${
    count(reversals, "reversal")
  }`;
  return `${totals}. ${newest === undefined ? "" : `${logAge(newest)}. `}Times are UTC.`;
}

export function logAge(newest: number): string {
  const { day, time } = whenOf({ changed_at: new Date(newest).toJSON() });
  return `The log's newest change is from ${day} ${time}`;
}
