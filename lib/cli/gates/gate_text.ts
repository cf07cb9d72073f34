/** The gate's report as text. */
import type { PinCheck } from "../../pins/check.ts";
import { count, oneLine } from "../../support/text.ts";
import { questionOf } from "../render/decision_text.ts";
import type { Layout, Style } from "../render/layout.ts";
import type { GateReport } from "./check_pins.ts";
import { type Finding, findingsOf } from "./findings.ts";
import { LEFT_OUT, pinRows, placesOf, recordOf, stepLabel, summaryOf } from "./gate_rows.ts";
import type { NextStep } from "./next_step.ts";

type Word = PinCheck["state"] | "renewed";

const MARKS: Record<Word, [mark: string, Style]> = {
  stands: ["✓", "green"],
  renewed: ["✓", "green"],
  changed: ["✗", "red"],
  hold: ["✗", "red"],
  error: ["?", "yellow"],
};
const ERROR_PLACES_SHOWN = 3;

function heading(text: string, word: Word, layout: Layout): string {
  const [mark, leadStyle] = MARKS[word];
  return layout.heading(text, { lead: `${mark} ${word.padEnd(7)}  `, leadStyle });
}

export function findingBlock(finding: Finding, layout: Layout, word: Word = finding.check.state): string {
  const { check, pins, place, next = [] } = finding;
  const { places, more } = placesOf(pins);
  const isShared = pins.length > 1;
  const title = heading(
    `${questionOf(check.query)} [${isShared ? count(pins.length, "pin") : place}]`,
    word,
    layout,
  );
  // A tick beside a question alone would read as a yes.
  if (check.state === "stands") return title + layout.table([["Answer", layout.clip(check.pinned.answer)]]);
  const table = layout.table([
    ...pinRows(finding, layout.hasColour),
    ["Pinned in", isShared ? places.map(oneLine).join("\n") + more : undefined],
  ]);
  return `${title}${table}${stepLines(next, layout)}\n`;
}

/** A command is not wrapped, and has no bar before it, so that it can be copied. */
function stepLines(steps: NextStep[], layout: Layout): string {
  return steps.map(({ advice, command }, index) =>
    layout.table([[stepLabel(index), advice]]) + (command ? `\n  ${layout.paint(command, "cyan")}\n` : "")
  ).join("\n");
}

/** The error that the conclusion gives is left out of its block. */
export function findingBlocks(findings: Finding[], layout: Layout): string {
  const main = commonestError(findings);
  return findings.map((finding) => {
    const { check, pins, next = [] } = finding;
    if (check.state !== "error") return findingBlock(finding, layout);
    const { places, more } = placesOf(pins, ERROR_PLACES_SHOWN);
    const subject = pins.length === 1 ? questionOf(check.query) : `${count(pins.length, "pin")} not checked`;
    return heading(`${subject} [${places.join(", ")}${more && ", …"}]`, "error", layout) +
      (finding === main ? "" : `${layout.table(pinRows(finding))}${stepLines(next, layout)}\n`);
  }).join("");
}

/** The last lines. They name one cause of an error, for a log that shows only stderr. */
export function conclusion(report: GateReport, total?: number): string {
  const failed = report.pins.filter(({ check }) => check.state === "error");
  const check = commonestError(findingsOf(failed, report.globals))?.check;
  const cause = check?.state === "error"
    ? `Error: ${oneLine(check.error.message)}\n${oneLine(check.error.hint)}\n`
    : "";
  return `${cause}${leftOutLine(report)}${summaryOf(report.pins, total)} (record: ${recordOf(report)})\n`;
}

export function leftOutLine({ submodules }: GateReport): string {
  return submodules.length > 0 ? `${LEFT_OUT} ${submodules.map(oneLine).join(", ")}\n` : "";
}

function commonestError(findings: Finding[]): Finding | undefined {
  return findings.filter(({ check }) => check.state === "error").sort((a, b) =>
    b.pins.length - a.pins.length
  )[0];
}
