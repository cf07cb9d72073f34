/** What `pin --refresh` says when it has finished. */
import type { Acceptance, RenewalPlan } from "../../pins/renewal.ts";
import { count, oneLine, quote } from "../../support/text.ts";
import type { Output } from "../context/io.ts";
import { createLayout, writeMessage } from "../render/layout.ts";
import type { CheckedPin, GateReport } from "./check_pins.ts";
import { filesOf, findingsOf } from "./findings.ts";
import { conclusion, findingBlock, findingBlocks, leftOutLine } from "./gate_text.ts";
import type { Renewals } from "./renewals.ts";

interface Outcome {
  report: GateReport;
  acceptance: Acceptance;
  plan: RenewalPlan<CheckedPin>;
  renewals: Renewals;
  /** Every pin but the renewed ones. */
  remaining: CheckedPin[];
}

/** It does not repeat the changes that a review has shown. */
export async function printRefreshReport(outcome: Outcome, output: Output): Promise<void> {
  const layout = await createLayout(output);
  const { report, plan, renewals, remaining } = outcome;
  const renewedUnseen = plan.toRenew.filter((pin) => renewals.saved.has(pin));
  const failing = remaining.filter(({ check }) => check.state !== "stands");
  const reviewed = new Set(plan.toReview);
  await output.write([
    ...findingsOf(renewedUnseen, report.globals)
      .map((finding) => findingBlock({ ...finding, next: undefined }, layout, "renewed")),
    findingBlocks(findingsOf(failing.filter((pin) => !reviewed.has(pin)), report.globals), layout),
  ].join(""));
  await writeMessage(
    output,
    [
      ...notesOn(outcome).map((note) => `${note}\n`),
      failing.length > 0
        ? conclusion({ ...report, pins: remaining }, report.pins.length)
        : leftOutLine(report),
    ].join(""),
  );
}

function notesOn({ report, acceptance, plan, renewals, remaining }: Outcome): string[] {
  const standing = remaining.filter(({ check }) => check.state === "stands").length;
  const upgraded = plan.toUpgrade.filter((pin) => renewals.saved.has(pin));
  const renewed = [...plan.toRenew, ...plan.toReview].filter((pin) => renewals.saved.has(pin));
  return [
    standing > 0 && `${count(standing, "pin")} still ${standing === 1 ? "stands" : "stand"}`,
    upgraded.length > 0 &&
    `Upgraded ${count(upgraded.length, "pin")} to format 2, for organization ${quote(report.organization)}`,
    renewed.length > 0 && `Renewed ${count(renewed.length, "pin")}${inFiles(renewed)}`,
    acceptance === "none" && remaining.some(({ check }) => check.state === "changed") &&
    "No new answer was accepted. To review them, run pin --refresh on a terminal",
    plan.foreign.length > 0 && `Nothing was written${inFiles(plan.foreign)}`,
    ...renewals.errors.map(({ message, hint }) => `Error: ${oneLine(message)}\n${oneLine(hint)}`),
  ].filter((note) => note !== false);
}

function inFiles(pins: CheckedPin[]): string {
  const files = filesOf(pins);
  if (files.length === 0) return "";
  return ` in ${files.length === 1 ? oneLine(files[0]) : count(files.length, "file")}`;
}
