/** A feed that ends now, with 100 changes on each day of its last week. */
import { DAY_MS } from "../../lib/schemas/time.ts";
import { type Feed, idOf } from "../load/payloads.ts";

export const LAST_WEEK = 700;

/** `perDay` and `quietDays` are for the time before that week. Its oldest change leaves it after 14 minutes. */
export function endingNow(changes: number, { perDay = 100, quietDays = 0 } = {}): Feed {
  const now = Date.now();
  const daysAgo = (later: number) =>
    later < LAST_WEEK ? later / 100 : 7 + quietDays + (later - LAST_WEEK) / perDay;
  return { changes, timeOf: (index) => Math.floor(now - daysAgo(changes - 1 - index) * DAY_MS) };
}

/** Oldest first. */
export function lastWeeksIds({ changes, decisions = Infinity }: Feed): string[] {
  return Array.from({ length: LAST_WEEK }, (_, n) => idOf((changes - LAST_WEEK + n) % decisions));
}

/** The ids in the output of `list --json`, oldest first. */
export function listedIds(stdout: string): string[] {
  return stdout.trimEnd().split("\n").map((line) => JSON.parse(line).decision_id).reverse();
}
