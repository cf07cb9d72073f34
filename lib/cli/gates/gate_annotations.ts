/** GitHub's workflow commands, which mark a pin's line in a pull request. */
import type { PinCheck } from "../../pins/check.ts";
import { escapeControls, oneLine } from "../../support/text.ts";
import { questionOf } from "../render/decision_text.ts";
import type { CheckedPin } from "./check_pins.ts";
import { plainLines, STATE_WORDS } from "./gate_rows.ts";

/** GitHub shows only a step's first 10, so the pins that could not be checked come last. */
export function annotations(pins: CheckedPin[]): string {
  const withState = (...states: PinCheck["state"][]) =>
    pins.filter(({ check }) => states.includes(check.state));
  return [...withState("changed", "hold"), ...withState("error")].map((pin) => {
    const { check, file, line } = pin;
    const properties = file === undefined
      ? ""
      : ` file=${escapeControls(file).replace(/[%\n:,]/g, encodeURIComponent)},line=${line}`;
    const message = [
      `Pin ${STATE_WORDS[check.state]}: ${oneLine(questionOf(check.query))}`,
      ...plainLines(pin),
    ].join("\n");
    return `::error${properties}::${message.replace(/[%\n]/g, encodeURIComponent)}\n`;
  }).join("");
}
