/** The gate's report for a job summary or a pull request. */
import type { RootContent } from "mdast";
import { excerpt } from "../../support/text.ts";
import { questionOf } from "../render/decision_text.ts";
import { bold, bullets, document, heading, literal, paragraph } from "../render/markdown.ts";
import type { GateReport } from "./check_pins.ts";
import { type Finding, findingsOf } from "./findings.ts";
import { LEFT_OUT, placesOf, plainRows, recordOf, STATE_WORDS, stepLabel, summaryOf } from "./gate_rows.ts";

export function markdownReport(report: GateReport): string {
  const { pins, submodules, globals } = report;
  const standing = pins.filter(({ check }) => check.state === "stands");
  const failing = pins.filter(({ check }) => check.state !== "stands");
  return document([
    heading(2, `${failing.length > 0 ? "❌" : "✅"} ${summaryOf(pins)}`),
    paragraph("Record: ", literal(recordOf(report))),
    ...submodules.length > 0 ? [paragraph(`${LEFT_OUT} `, literal(submodules.join(", ")))] : [],
    ...globals.demo ? [paragraph(bold("Demo: checked against sample decisions, not your record."))] : [],
    ...findingsOf(failing, globals).flatMap(section),
    ...standing.length === 0 ? [] : [
      heading(3, titleOf("stands")),
      bullets(
        standing.map((
          { check, place },
        ) => [
          literal(questionOf(check.query)),
          " in ",
          literal(place),
          ": ",
          literal(excerpt(check.pinned.answer)),
        ]),
      ),
    ],
  ]);
}

function section(finding: Finding): RootContent[] {
  const { check, pins, next = [] } = finding;
  const { places, more } = placesOf(pins);
  return [
    heading(3, `${titleOf(check.state)}: `, literal(questionOf(check.query))),
    paragraph(...places.flatMap((place, index) => [index ? ", " : "In ", literal(place)]), `${more}.`),
    bullets(plainRows(finding).map(([label, text]) => [bold(label), ": ", literal(text)])),
    ...next.flatMap(({ advice, command }, index) => [
      // The advice for an error can quote the endpoint. All other advice is the program's own text.
      paragraph(bold(stepLabel(index)), ": ", check.state === "error" ? literal(advice) : advice),
      ...command ? [{ type: "code" as const, lang: "sh", value: command }] : [],
    ]),
  ];
}

function titleOf(state: keyof typeof STATE_WORDS): string {
  return STATE_WORDS[state].replace(/^./, (letter) => letter.toUpperCase());
}
