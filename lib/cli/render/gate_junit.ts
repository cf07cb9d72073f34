/** The gate's report as JUnit XML: a suite per file, and a case per pin. */
import XmlBuilder from "fast-xml-builder";
import { oneLine } from "../../support/text.ts";
import type { CheckedPin } from "../gates/check_pins.ts";
import { questionOf } from "./decision_text.ts";
import { plainRows, STATE_WORDS } from "./gate_rows.ts";

export function junitReport(pins: CheckedPin[], isDemo: boolean): string {
  const suites = [...Map.groupBy(pins, ({ file }) => oneLine(file ?? "stdin"))].map(([file, pins]) => (
    {
      "@_name": isDemo ? `${file} (demo: sample decisions)` : file,
      ...totalsOf(pins),
      testcase: pins.map((pin) => testCase(pin, file)),
    }
  ));
  const options = {
    ignoreAttributes: false,
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  };
  return new XmlBuilder(options).build({
    "?xml": { "@_version": "1.0", "@_encoding": "UTF-8" },
    testsuites: { "@_name": "decisionscope verify", ...totalsOf(pins), testsuite: suites },
  });
}

function totalsOf(pins: CheckedPin[]) {
  const amount = (...states: string[]) => pins.filter(({ check }) => states.includes(check.state)).length;
  return { "@_tests": pins.length, "@_failures": amount("changed", "hold"), "@_errors": amount("error") };
}

function testCase(pin: CheckedPin, file: string) {
  const { check: { state, query }, line, next } = pin;
  // GitLab drops a case that has the name of another, so the line is part of the name.
  const attributes = {
    "@_classname": file,
    "@_name": `${oneLine(questionOf(query))} [line ${line}]`,
    "@_file": file,
    "@_line": line,
  };
  if (state === "stands") return attributes;
  const text = [...plainRows(pin).map((row) => row.join(": ")), next?.command].filter(Boolean).join("\n");
  const problem = { "@_type": state, "@_message": `Pin ${STATE_WORDS[state]}`, "#text": text };
  return { ...attributes, [state === "error" ? "error" : "failure"]: problem };
}
