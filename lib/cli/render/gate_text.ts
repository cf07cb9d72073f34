/** The gate's report as text. */
import type { PinCheck } from "../../pins/verify.ts";
import { count, oneLine } from "../../support/text.ts";
import type { CheckedPin } from "../gates/check_pins.ts";
import { questionOf } from "./decision_text.ts";
import { groupByError, pinRows, summaryOf } from "./gate_rows.ts";
import type { Layout, Style } from "./layout.ts";

type Word = PinCheck["state"] | "renewed";

const MARKS: Record<Word, [mark: string, Style]> = {
  stands: ["✓", "green"],
  renewed: ["✓", "green"],
  changed: ["✗", "red"],
  hold: ["✗", "red"],
  error: ["?", "yellow"],
};
const PLACES_SHOWN = 3;

function heading(text: string, word: Word, layout: Layout): string {
  const [mark, leadStyle] = MARKS[word];
  return layout.heading(text, { lead: `${mark} ${word.padEnd(7)}  `, leadStyle });
}

export function pinBlock(pin: CheckedPin, layout: Layout, word: Word = pin.check.state): string {
  const table = layout.table(pinRows(pin, layout.hasColour));
  // The command is not wrapped, and has no bar before it, so that it can be copied.
  const command = pin.next?.command ? `\n  ${layout.paint(pin.next.command, "cyan")}\n` : "";
  return heading(`${questionOf(pin.check.query)} [${pin.place}]`, word, layout) +
    (table && `${table}${command}\n`);
}

/** Pins with the same error get one block. If the conclusion gives that error, the block leaves it out. */
export function pinBlocks(pins: CheckedPin[], layout: Layout): string {
  const main = mainError(pins);
  return groupByError(pins).map(([first, ...others]) => {
    if (others.length === 0) return pinBlock(first, layout);
    const places = [first, ...others].slice(0, PLACES_SHOWN).map(({ place }) => place).join(", ");
    const title = `${count(others.length + 1, "pin")} not checked [${places}${
      others.length < PLACES_SHOWN ? "" : ", …"
    }]`;
    return heading(title, "error", layout) + (first === main ? "" : `${layout.table(pinRows(first))}\n`);
  }).join("");
}

/** The last lines when not every pin stands. They name one cause, for a log that shows only stderr. */
export function conclusion(pins: CheckedPin[], total = pins.length): string {
  const check = mainError(pins)?.check;
  const cause = check?.state === "error"
    ? `Error: ${oneLine(check.error.message)}\n${oneLine(check.error.hint)}\n`
    : "";
  return `${cause}${summaryOf(pins, total)}\n`;
}

/** The first pin with the commonest error. */
function mainError(pins: CheckedPin[]): CheckedPin | undefined {
  const groups = groupByError(pins.filter(({ check }) => check.state === "error"));
  return groups.sort((a, b) => b.length - a.length)[0]?.[0];
}
