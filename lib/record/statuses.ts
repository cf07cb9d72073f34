import type { ChangeStatus } from "./types.ts";

/** A decision with any other status is a hold. */
export const PROCEEDING_STATUSES: readonly ChangeStatus[] = ["open", "in_progress", "fulfilled"];
export const REVERSED_STATUSES: readonly ChangeStatus[] = ["dropped", "superseded"];
export const STATUSES: readonly ChangeStatus[] = [...PROCEEDING_STATUSES, "blocked", ...REVERSED_STATUSES];
