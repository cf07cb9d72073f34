/** What every report says about a pin: what changed, from what to what, whose decision it is, and what to do. */
import type { Terms } from "../../pins/pin.ts";
import { count, oneLine } from "../../support/text.ts";
import type { CheckedPin } from "../gates/check_pins.ts";
import { describeDecision } from "./decision_text.ts";
import { plainText, type Row } from "./layout.ts";
import { wordDiff } from "./word_diff.ts";

export const STATE_WORDS = {
  stands: "still standing",
  changed: "changed",
  hold: "on hold",
  error: "not checked",
};

export function termRows(label: string, { answer, conditions }: Terms): Row[] {
  return [[label, answer], ["Conditions", conditions ?? undefined]];
}

/** With colour the different words are marked in place. Without it, an extra row marks them. */
export function changeRows(pinned: Terms, current: Terms, hasColour: boolean): Row[] {
  const pairs = [[pinned.answer, current.answer]];
  if (pinned.conditions !== null || current.conditions !== null) {
    pairs.push(
      [pinned, current].map(({ conditions }) =>
        conditions?.trim() === "" ? "(blank)" : conditions ?? "(none)"
      ),
    );
  }
  const diffs = pairs.map(([before, after]) => wordDiff(before, after));
  const different = hasColour ? [] : diffs.filter(({ before }) => before.some(([, style]) => style));
  const visible = ({ answer, conditions }: Terms) =>
    `${answer}${conditions ?? ""}`.replace(/[\s\p{Cf}]/gu, "");
  return [
    ["Pinned", diffs[0].before],
    ["Conditions", diffs[1]?.before],
    ["Now", diffs[0].after],
    ["Conditions", diffs[1]?.after],
    ...different.map(({ marked }): Row => ["Difference", marked]),
    [
      "Note",
      visible(pinned) === visible(current)
        ? "They differ only in spacing or invisible characters."
        : undefined,
    ],
  ];
}

export function pinRows({ check, conflictsWith, next }: CheckedPin, hasColour = false): Row[] {
  if (check.state === "stands") return [];
  const closing: Row[] = [
    ["Conflict", conflictsWith && `The same question is pinned with a different answer at ${conflictsWith}.`],
    ["Next", next?.advice],
  ];
  if (check.state === "error") return [["Error", check.error.message], ...closing];

  const { answer, conditions, owner, decided, source, details } = describeDecision(check.result);
  const comparison: Row[] = check.state === "changed" ? changeRows(check.pinned, check.current, hasColour) : [
    ...termRows("Pinned", check.pinned),
    ["Now", check.explanation, "bold"],
    [
      "Its text",
      answer && answer !== check.pinned.answer && !check.explanation.includes(answer) ? answer : undefined,
    ],
    ["Conditions", conditions],
  ];
  return [...comparison, ["Why", details.rationale], ["Owner", owner], ["Decided", decided], [
    "Source",
    source,
  ], ...closing];
}

/** The same rows with each text on one line, for the formats that are not laid out for a terminal. */
export function plainRows(pin: CheckedPin): [label: string, text: string][] {
  return pinRows(pin).flatMap(([label, text]) =>
    text === undefined ? [] : [[label, oneLine(plainText(text))]]
  );
}

/** `total` may include pins that were just renewed. */
export function summaryOf(pins: CheckedPin[], total = pins.length): string {
  const amounts = (["changed", "hold", "error"] as const).flatMap((state) => {
    const amount = pins.filter(({ check }) => check.state === state).length;
    return amount > 0 ? [`${amount} ${STATE_WORDS[state]}`] : [];
  });
  return amounts.length > 0
    ? `Do not proceed: of ${count(total, "pin")}, ${amounts.join(", ")}`
    : `${count(total, "pin")} checked, and every one stands`;
}

/** Groups the pins that failed with the same error. An HTTP error counts by its status, as its text may vary. */
export function groupByError(pins: CheckedPin[]): CheckedPin[][] {
  return [
    ...Map.groupBy(
      pins,
      (pin) => pin.check.state === "error" ? pin.check.error.status ?? pin.check.error.message : pin,
    ).values(),
  ];
}
