/** The record behind `--demo`: the sample decisions, and a week of recent changes. All of it is invented. */
import { DAY_MS } from "../schemas/time.ts";
import { createTestRecord, type TestRecord } from "./mod.ts";
import { source } from "./samples.ts";

export function createDemoRecord(today: number = Date.now()): TestRecord {
  let clock = today;
  const record = createTestRecord({ now: () => clock });
  // Fixed times of day, so that two runs on one day see the same feed.
  function daysAgo(days: number, hour: number): TestRecord {
    clock = (Math.floor(today / DAY_MS) - days) * DAY_MS + hour * 3_600_000;
    return record;
  }

  daysAgo(6, 9.5).decide("log retention", {
    answer: "Keep request logs for 90 days.",
    owner: "Tomás",
    source: source("jira", "SEC-311"),
  });
  daysAgo(5, 14).decide("tablet layout", {
    answer: "Build a tablet layout for the dashboard.",
    owner: "Amara",
    source: source("slack", "C07/2954"),
  });
  daysAgo(5, 16.25).decide("annual discount", {
    answer: "Offer two months free on annual plans.",
    owner: "Priya",
    source: source("jira", "PRICE-260"),
  });
  daysAgo(3, 11).update("annual discount", {
    status: "blocked",
    conditions: "Only after Finance signs off.",
  });
  daysAgo(2, 10).supersede("log retention", {
    answer: "Keep request logs for 30 days.",
    rationale: "Two customer contracts cap retention at 30 days.",
    source: source("jira", "SEC-318"),
  });
  daysAgo(1, 8.75).drop("tablet layout");
  daysAgo(1, 15).update("log retention", { status: "in_progress" });
  clock = today;
  return record;
}
