/** What the text and the Markdown form of a list share. */
import type { ChangeFilters } from "../../feed/filters.ts";
import type { Listing } from "../../log/query.ts";
import { allowsWork, effectiveStatus, isDead } from "../../record/statuses.ts";
import type { Change } from "../../record/types.ts";
import { count } from "../../support/text.ts";
import { DAY_MS, parseTimestamp } from "../../schemas/time.ts";

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MINUTE_MS = 60_000;
const UNITS = [["day", DAY_MS], ["hour", 60 * MINUTE_MS], ["minute", MINUTE_MS]] as const;
/** A period is rounded down, in the largest unit that loses less than this share of it. */
const MAX_ROUNDING = 0.1;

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

export function listSummary(listing: Listing, { history, after }: ChangeFilters): string {
  const { changes, newest } = listing;
  const reversals = changes.filter((change) => isDead(effectiveStatus(change))).length;
  return [
    `${count(changes.length, history ? "change" : "decision")}, ${count(reversals, "reversal")}`,
    describePeriod(listing, after),
    newest !== undefined && logAge(newest),
    "Times are UTC.",
  ].filter(Boolean).join(". ");
}

/** It spells out the unit, since someone who types 3m may mean months. */
export function describePeriod({ source }: Listing, after?: number): string | undefined {
  if (after === undefined) return undefined;
  const length = Date.now() - after;
  const [unit, ms] = UNITS.find(([, ms]) => length >= 2 * ms && length % ms < length * MAX_ROUNDING) ??
    UNITS.at(-1)!;
  const amount = Math.floor(length / ms);
  const from = minuteOf(Math.ceil(after / MINUTE_MS) * MINUTE_MS);
  // A log may be stale, or have a gap that cannot be seen.
  const lead = source === "log" ? "You asked for" : "This covers";
  return `${lead} ${amount > 0 ? `the last ${count(amount, unit)}, ` : "the time "}from ${from}`;
}

export function logAge(newest: number): string {
  return `The log's newest change is from ${minuteOf(newest)}`;
}

function minuteOf(ms: number): string {
  const { day, time } = whenOf({ changed_at: new Date(ms).toJSON() });
  return `${day} ${time}`;
}
