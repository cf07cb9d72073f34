/** A decision with any other status is a hold. */
const PROCEEDING = ["open", "in_progress", "fulfilled"] as const;
const REVERSED = ["dropped", "superseded"] as const;

/** The state fields are free text. Only these values mean anything. */
const DEAD_STATES: unknown[] = [...REVERSED, "reversed", "abandoned"];

export const STATUSES = [...PROCEEDING, "blocked", ...REVERSED] as const;

export function allowsWork(status: string | undefined): boolean {
  return PROCEEDING.some((known) => known === status);
}

/** Whether nothing is left to do for a decision. */
export function isFinished(status: string | undefined): boolean {
  return isDead(status) || status?.trim().toLowerCase() === "fulfilled";
}

export function isDead(state: string | undefined): boolean {
  return DEAD_STATES.includes(state?.trim().toLowerCase());
}

interface States {
  status?: unknown;
  lifecycle_state?: unknown;
}

/** A row's status, unless its lifecycle says that it is dead. Such a row must not be shown as open. */
export function effectiveStatus({ status, lifecycle_state }: States): string | undefined {
  const states = [status, lifecycle_state].map((state) => typeof state === "string" ? state : undefined);
  return states.find(isDead) ?? (states[0]?.trim() ? states[0] : undefined);
}

/** The effective status for filters and the CSV, where every dead state is one of the two reversals. */
export function canonicalStatus(row: States): string | undefined {
  const status = effectiveStatus(row);
  if (!isDead(status)) return status;
  return status?.trim().toLowerCase() === "superseded" ? "superseded" : "dropped";
}
