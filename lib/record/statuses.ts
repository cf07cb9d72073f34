import type { Fields } from "../support/json.ts";
import type { ChangeStatus } from "./types.ts";

/** A gate lets these through, and holds on any other. */
export const PROCEEDING_STATUSES: readonly ChangeStatus[] = ["open", "in_progress", "fulfilled"];
export const REVERSED_STATUSES: readonly ChangeStatus[] = ["dropped", "superseded"];
export const STATUSES: readonly ChangeStatus[] = [...PROCEEDING_STATUSES, "blocked", ...REVERSED_STATUSES];

/** Whether a gate holds on the result's status. Only `found` has one that counts. */
export function hasHaltingStatus({ result, status }: Fields): boolean {
  return result === "found" && !PROCEEDING_STATUSES.some((known) => known === status);
}
