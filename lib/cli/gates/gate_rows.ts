/** What every report says about a pin: what changed, from what to what, whose decision it is, and what to do. */
import { invisibleChange, RELATION_WORDS } from "../../pins/check.ts";
import type { Terms } from "../../pins/pin.ts";
import { count, excerpt, oneLine } from "../../support/text.ts";
import { confidenceRow } from "../render/card.ts";
import { describeDecision } from "../render/decision_text.ts";
import { plainText, type Row } from "../render/layout.ts";
import type { CheckedPin, GateReport } from "./check_pins.ts";
import { removalSteps } from "./next_step.ts";
import { wordDiff } from "./word_diff.ts";

export const STATE_WORDS = {
  stands: "still standing",
  changed: "changed",
  hold: "on hold",
  error: "not checked",
};

export const LEFT_OUT = "Submodules are checked only when they are named. Left out:";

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
  return [
    ["Pinned", diffs[0].before],
    ["Conditions", diffs[1]?.before],
    ["Now", diffs[0].after],
    ["Conditions", diffs[1]?.after],
    ...different.map(({ marked }): Row => ["Difference", marked]),
    ["Note", invisibleChange(pinned, current)],
  ];
}

/** Everything but the next step. */
export function pinRows({ check, conflictsWith }: CheckedPin, hasColour = false): Row[] {
  if (check.state === "stands") return [];
  const conflict: Row = [
    "Conflict",
    conflictsWith && `The same question is pinned with a different answer at ${conflictsWith}.`,
  ];
  if (check.state === "error") return [["Error", check.error.message], conflict];

  const { answer, conditions, owner, decided, source, details } = describeDecision(check.result);
  const comparison: Row[] = check.state === "changed"
    ? [
      ...changeRows(check.pinned, check.current, hasColour),
      ["Relation", `${check.relation}: ${RELATION_WORDS[check.relation]}.`],
      confidenceRow(check.confidence),
    ]
    : [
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
  ], conflict];
}

/** The same rows with each text on one line, for the formats that are not laid out for a terminal. */
export function plainRows(pin: CheckedPin): [label: string, text: string][] {
  return pinRows(pin).flatMap(([label, text]) =>
    text === undefined ? [] : [[label, oneLine(plainText(text))]]
  );
}

/** A pin's rows and its next steps, a line each. */
export function plainLines(pin: CheckedPin): string[] {
  const steps = [...pin.next ?? [], ...removalSteps([pin])].flatMap(({ advice, command }, index) => [
    `${stepLabel(index)}: ${oneLine(advice)}`,
    ...command ? [command] : [],
  ]);
  return [...plainRows(pin).map((row) => row.join(": ")), ...steps];
}

export function stepLabel(index: number): string {
  return index === 0 ? "Next" : "Then";
}

/** The first `most` places of some pins, and how many more there are. */
export function placesOf(pins: CheckedPin[], most = 20): { places: string[]; more: string } {
  const more = pins.length > most ? `, and ${count(pins.length - most, "other pin")}` : "";
  return { places: pins.slice(0, most).map(({ place }) => place), more };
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

/** Which record was asked. */
export function recordOf({ host, organization }: GateReport): string {
  return typeof organization === "string" ? `${host}, organization ${excerpt(organization, 80)}` : host;
}
