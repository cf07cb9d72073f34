/** The gate's report as JUnit XML: a suite per file, and a case per pin. */
import XmlBuilder from "fast-xml-builder";
import type { PinCheck } from "../../pins/check.ts";
import type { DecisionscopeError } from "../../support/errors.ts";
import { oneLine } from "../../support/text.ts";
import { questionOf } from "../render/decision_text.ts";
import type { CheckedPin, GateReport } from "./check_pins.ts";
import { plainLines, STATE_WORDS } from "./gate_rows.ts";

export function junitReport({ pins, globals }: GateReport): string {
  const suites = [...Map.groupBy(pins, ({ file }) => oneLine(file ?? "stdin"))].map(([file, pins]) => (
    {
      "@_name": globals.demo ? `${file} (demo: sample decisions)` : file,
      ...totalsOf(pins),
      testcase: pins.map((pin) => testCase(pin, file)),
    }
  ));
  return documentOf(suites, totalsOf(pins));
}

/** For a run that ended before any pin was checked. An empty report would show as a pass. */
export function junitFailure({ code, message, hint }: DecisionscopeError): string {
  const totals = { "@_tests": 1, "@_failures": 0, "@_errors": 1 };
  const error = {
    "@_type": code,
    "@_message": oneLine(message),
    "#text": [message, hint].map(oneLine).join("\n"),
  };
  const testcase = { "@_classname": "decisionscope", "@_name": "Check the pins", error };
  return documentOf([{ "@_name": "decisionscope", ...totals, testcase }], totals);
}

function documentOf(suites: object[], totals: object): string {
  const options = {
    ignoreAttributes: false,
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  };
  return new XmlBuilder(options).build({
    "?xml": { "@_version": "1.0", "@_encoding": "UTF-8" },
    testsuites: { "@_name": "decisionscope verify", ...totals, testsuite: suites },
  });
}

function totalsOf(pins: CheckedPin[]) {
  const amount = (...states: PinCheck["state"][]) =>
    pins.filter(({ check }) => states.includes(check.state)).length;
  return { "@_tests": pins.length, "@_failures": amount("changed", "hold"), "@_errors": amount("error") };
}

function testCase(pin: CheckedPin, file: string) {
  const { check: { state, query }, line } = pin;
  // GitLab drops a case that has the name of another, so the line is part of the name.
  const attributes = {
    "@_classname": file,
    "@_name": `${oneLine(questionOf(query))} [line ${line}]`,
    "@_file": file,
    "@_line": line,
  };
  if (state === "stands") return attributes;
  const text = plainLines(pin).join("\n");
  const problem = { "@_type": state, "@_message": `Pin ${STATE_WORDS[state]}`, "#text": text };
  return { ...attributes, [state === "error" ? "error" : "failure"]: problem };
}
