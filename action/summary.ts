/** Makes `verify`'s Markdown report fit in a job summary. */
import { Buffer } from "node:buffer";
import { count } from "../lib/support/text.ts";

/** GitHub drops a step's whole summary if it is larger. */
const SUMMARY_BYTES = 1024 * 1024;

/** The conclusion and as many whole blocks as fit. The record's text never starts a line of the report. */
export function fitSummary(report: string): string {
  if (Buffer.byteLength(report) <= SUMMARY_BYTES) return report;
  const [conclusion, ...blocks] = report.split(/(?<=\n)(?=### )/);
  const note = (omitted: number) =>
    `**Cut to fit GitHub's limit:** ${
      count(omitted, "block")
    } left out. The step's log has the whole report.\n`;

  let room = SUMMARY_BYTES - Buffer.byteLength(conclusion + note(blocks.length));
  const kept = blocks.filter((block) => (room -= Buffer.byteLength(block)) >= 0);
  return conclusion + kept.join("") + note(blocks.length - kept.length);
}
