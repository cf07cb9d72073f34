/** Groups pins by what happened to them, so that one change is one block of a report, wherever it is pinned. */
import { causeKey } from "../../pins/check.ts";
import { queryKey, termsKey } from "../../pins/pin.ts";
import type { Context } from "../context/command.ts";
import type { CheckedPin } from "./check_pins.ts";
import { removalSteps, reviewSteps } from "./next_step.ts";

/** The first pin stands for all, but the next step is for all of them. */
export interface Finding extends CheckedPin {
  pins: CheckedPin[];
}

export function findingsOf(pins: CheckedPin[], globals: Context["globals"]): Finding[] {
  return [...Map.groupBy(pins, keyOf).values()].map((pins) => {
    const [first] = pins;
    const files = filesOf(pins);
    const isShared = first.check.state === "changed" && files.length > 1;
    const steps = isShared ? reviewSteps(first.check, { files, globals }) : first.next ?? [];
    return { ...first, pins, next: [...steps, ...removalSteps(pins)] };
  });
}

export function filesOf(pins: CheckedPin[]): string[] {
  return [...new Set(pins.flatMap(({ file }) => file ?? []))];
}

/** A query has one result in a run, so the key needs only its pinned side. A pin that stands is listed alone. */
function keyOf(pin: CheckedPin): unknown {
  const { check } = pin;
  if (check.state === "stands") return pin;
  if (check.state === "error") return causeKey(check.error);
  return queryKey(check.query) + termsKey(check.pinned) + (check.state === "changed" ? check.relation : "");
}
