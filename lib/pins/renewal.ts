/** Decides what `pin --refresh` may do with each pin. It saves nothing, and asks nobody. */
import type { PinCheck } from "./check.ts";
import { type Pin, pinFrom } from "./pin.ts";

export interface Candidate {
  pin: Pin;
  check: PinCheck;
  /** Undefined for stdin. */
  file?: string;
}

/** Who can accept a changed answer: a person at a terminal, whoever passed `--accept-all`, or nobody. */
export type Acceptance = "review" | "all" | "none";

/** A pin that is in no list is left as it is. */
export interface RenewalPlan<T> {
  /** They stand, but are format 1. */
  toUpgrade: T[];
  toRenew: T[];
  toReview: T[];
  /** They belong to another organization, so nothing is written to their files. */
  foreign: T[];
}

export function planRenewals<T extends Candidate>(pins: T[], acceptance: Acceptance): RenewalPlan<T> {
  const foreign = pins.filter(({ check }) =>
    check.state === "error" && check.error.code === "wrong_organization"
  );
  const foreignFiles = new Set(foreign.map(({ file }) => file));
  const writable = pins.filter(({ file }) => !foreignFiles.has(file));
  return {
    toUpgrade: writable.filter(({ pin, check }) => check.state === "stands" && pin.pin === 1),
    toRenew: acceptance === "all" ? writable.filter(({ check }) => mayBeAcceptedUnseen(check)) : [],
    toReview: acceptance === "review" ? writable.filter(({ check }) => check.state === "changed") : [],
    foreign,
  };
}

/** An entry that the record does not link to the pinned one may hide that the pinned decision was dropped. */
function mayBeAcceptedUnseen(check: PinCheck): boolean {
  return check.state === "changed" && check.relation !== "unknown";
}

/** The pin with today's answer. Undefined if the record gave none. */
export function renewedPin({ pin, check }: Candidate, orgId: string): Pin | undefined {
  if (check.state !== "stands" && check.state !== "changed") return undefined;
  const today = pinFrom(pin.query, { answer: check.current.answer, result: check.result }, orgId);
  // The record does not always give an id, and without one the pin could no longer tell entries apart.
  const isSameEntry = check.state === "stands" || check.relation === "edited";
  return isSameEntry ? { ...today, id: today.id ?? pin.id ?? null } : today;
}
