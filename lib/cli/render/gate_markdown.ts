/** The gate's report for a job summary or a pull request. */
import type { RootContent } from "mdast";
import { count } from "../../support/text.ts";
import type { CheckedPin } from "../gates/check_pins.ts";
import { questionOf } from "./decision_text.ts";
import { groupByError, plainRows, STATE_WORDS, summaryOf } from "./gate_rows.ts";
import { bold, bullets, document, heading, literal, paragraph } from "./markdown.ts";

export function markdownReport(pins: CheckedPin[], isDemo: boolean): string {
  const standing = pins.filter(({ check }) => check.state === "stands");
  const failing = pins.filter(({ check }) => check.state !== "stands");
  return document([
    heading(2, `${failing.length > 0 ? "❌" : "✅"} ${summaryOf(pins)}`),
    ...isDemo ? [paragraph(bold("Demo: checked against sample decisions, not your record."))] : [],
    ...groupByError(failing).flatMap(section),
    ...standing.length === 0 ? [] : [
      heading(3, titleOf("stands")),
      bullets(standing.map(({ check, place }) => [literal(questionOf(check.query)), " in ", literal(place)])),
    ],
  ]);
}

function section([pin, ...others]: CheckedPin[]): RootContent[] {
  const { check, place, next } = pin;
  // The advice for an error can quote the endpoint. All other advice is the program's own text.
  const isOwnText = (label: string) => label === "Next" && check.state !== "error";
  return [
    heading(3, `${titleOf(check.state)}: `, literal(questionOf(check.query))),
    paragraph("In ", literal(place), others.length > 0 ? `, and ${count(others.length, "other pin")}.` : "."),
    bullets(
      plainRows(pin).map(([label, text]) => [bold(label), ": ", isOwnText(label) ? text : literal(text)]),
    ),
    ...next?.command ? [{ type: "code" as const, lang: "sh", value: next.command }] : [],
  ];
}

function titleOf(state: keyof typeof STATE_WORDS): string {
  return STATE_WORDS[state].replace(/^./, (letter) => letter.toUpperCase());
}
