/** GitHub's workflow commands, which mark a pin's line in a pull request. */
import { escapeControls, oneLine } from "../../support/text.ts";
import type { CheckedPin } from "../gates/check_pins.ts";
import { questionOf } from "./decision_text.ts";
import { plainRows, STATE_WORDS } from "./gate_rows.ts";

export function annotations(pins: CheckedPin[]): string {
  return pins.filter(({ check }) => check.state !== "stands").map((pin) => {
    const { check, file, line, next } = pin;
    const properties = file === undefined
      ? ""
      : ` file=${escapeControls(file).replace(/[%\n:,]/g, encodeURIComponent)},line=${line}`;
    const message = [
      `Pin ${STATE_WORDS[check.state]}: ${oneLine(questionOf(check.query))}`,
      ...plainRows(pin).map((row) => row.join(": ")),
      next?.command,
    ].filter(Boolean).join("\n");
    return `::error${properties}::${message.replace(/[%\n]/g, encodeURIComponent)}\n`;
  }).join("");
}
