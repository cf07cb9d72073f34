/** A decision with any other status is a hold. */
const PROCEEDING = ["open", "in_progress", "fulfilled"] as const;
const REVERSED = ["dropped", "superseded"] as const;

export const STATUSES = [...PROCEEDING, "blocked", ...REVERSED] as const;

export function allowsWork(status: string | undefined): boolean {
  return PROCEEDING.some((known) => known === status);
}

export function isReversal(status: string | undefined): boolean {
  return REVERSED.some((known) => known === status?.trim().toLowerCase());
}

/** Whether nothing is left to do for a decision. */
export function isFinished(status: string | undefined): boolean {
  return isReversal(status) || status?.trim().toLowerCase() === "fulfilled";
}
