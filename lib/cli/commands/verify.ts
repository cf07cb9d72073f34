import * as z from "zod";
import { concurrencySchema } from "../../pins/verify.ts";
import { findFlag } from "../../startup/command_line.ts";
import { EXIT } from "../../support/exit_codes.ts";
import { TIMEOUT_SECONDS } from "../../support/limits.ts";
import { count } from "../../support/text.ts";
import { booleanFlag, chosenFormat, defineCommand, pathOperands, secondsFlag } from "../context/command.ts";
import { checkPins, exitCodeOf, type GateReport, isOutage } from "../gates/check_pins.ts";
import { filesOf, findingsOf } from "../gates/findings.ts";
import { annotations } from "../gates/gate_annotations.ts";
import { jsonReport } from "../gates/gate_json.ts";
import { conclusion, findingBlocks, leftOutLine } from "../gates/gate_text.ts";
import { readPinFiles } from "../gates/given_pins.ts";
import { refreshCommand } from "../gates/next_step.ts";
import { createLayout, type Layout, writeMessage } from "../render/layout.ts";

const formatSchema = z.enum(["text", "json", "markdown", "junit"]);

const DOCUMENTS: Record<
  Exclude<z.output<typeof formatSchema>, "text">,
  (report: GateReport) => Promise<string>
> = {
  json: (report) => Promise.resolve(jsonReport(report)),
  markdown: async (report) => (await import("../gates/gate_markdown.ts")).markdownReport(report),
  junit: async (report) => (await import("../gates/gate_junit.ts")).junitReport(report),
};

export default defineCommand({
  summary: "Check that every pin still stands",
  details:
    "It exits 0 only if the record still gives every pinned answer, with the same conditions. Each pin " +
    "is reported as stands, changed, hold or error.\n" +
    "A PATH is a pin file, or a folder in a git work tree. A folder stands for every decisions.lock in, " +
    "below and above it. A file that is missing, malformed or has no pin stops the run before any request. " +
    "With no PATH it takes the current folder on a terminal, and reads stdin anywhere else.",
  examples: [". && ./deploy", "services/billing --annotate", ". --format junit > report.xml"],
  stopsWhen: "a pin has changed, or is on hold",
  operand: "files",
  flags: z.object({
    files: pathOperands("PATH", "A pin file or a folder."),
    format: formatSchema.optional()
      .describe("The output format. With markdown and junit, the text report goes to stderr."),
    json: booleanFlag("Short for --format json: a line of JSON per pin."),
    annotate: booleanFlag("Also print a GitHub annotation on stderr for each pin that does not stand."),
    concurrency: concurrencySchema,
    deadline: secondsFlag(
      TIMEOUT_SECONDS,
      "The time limit of all calls and waits together. Pins not checked by then are errors.",
    )
      .optional(),
  }),

  async run({ files: names, annotate, concurrency, deadline, ...output }, context) {
    const { io, prepared } = context;
    const format = chosenFormat(output);
    const files = await readPinFiles(names, context);

    // Every pin is checked before anything is printed, so a reader that leaves cannot change the exit code.
    const report = await checkPins(files, context, { concurrency, deadlineMs: deadline && deadline * 1000 });
    const exitCode = exitCodeOf(report.pins);
    const isStdoutOpen = format === "text" || await io.stdout.write(await DOCUMENTS[format](report));
    const textOutput = format === "text" ? io.stdout : io.stderr;
    const layout = await createLayout(textOutput);
    const isReportOpen = format === "json" || await textOutput.write(textReport(report, layout));
    if (exitCode === EXIT.ok) {
      await writeMessage(textOutput, format === "json" ? leftOutLine(report) : conclusion(report));
    }
    if (annotate) await io.stderr.write(annotations(report.pins));
    if (exitCode !== EXIT.ok && isStdoutOpen && isReportOpen) {
      await writeMessage(io.stderr, conclusion(report));
    }
    return prepared.hasOutageCode && isOutage(report.pins) ? EXIT.outage : exitCode;
  },

  async onFailure(error, { io, line }) {
    if (findFlag(line, "format")?.value !== "junit") return;
    await io.stdout.write((await import("../gates/gate_junit.ts")).junitFailure(error));
  },
});

/** The pins that need action come last, next to the conclusion. */
function textReport(report: GateReport, layout: Layout): string {
  const { standing = [], failing = [] } = Object.groupBy(
    findingsOf(report.pins, report.globals),
    ({ check }) => check.state === "stands" ? "standing" : "failing",
  );
  return findingBlocks(standing, layout) + upgradeNote(report, layout) + findingBlocks(failing, layout);
}

function upgradeNote({ pins, globals }: GateReport, layout: Layout): string {
  const old = pins.filter(({ pin }) => pin.pin === 1);
  if (old.length === 0) return "";
  const files = filesOf(old);
  const command = refreshCommand(files.length > 0 ? files : ["."], globals);
  const note = `${
    count(old.length, "pin")
  } of format 1 could stand in any organization's record. To upgrade:`;
  return `${layout.heading(note)}  ${layout.paint(command, "cyan")}\n`;
}
