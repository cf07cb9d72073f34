import * as z from "zod";
import { PinFile } from "../../pins/pin_file.ts";
import { concurrencySchema } from "../../pins/verify.ts";
import { TIMEOUT_SECONDS } from "../../support/limits.ts";
import { booleanFlag, chosenFormat, defineCommand, EXIT, pathFlag, secondsFlag } from "../command.ts";
import { UserFile } from "../files/user_file.ts";
import { type CheckedPin, checkPins, exitCodeOf } from "../gates/check_pins.ts";
import { readPinFile } from "../gates/pin_store.ts";
import { stdinLines } from "../io.ts";
import { annotations } from "../render/gate_annotations.ts";
import { jsonReport } from "../render/gate_json.ts";
import { summaryOf } from "../render/gate_rows.ts";
import { conclusion, pinBlocks } from "../render/gate_text.ts";
import { createLayout } from "../render/layout.ts";

export default defineCommand({
  summary: "Check that every pin in the files still stands",
  details:
    "It exits 0 only if the record still gives every pinned answer, with the same conditions. Each pin " +
    "is reported as stands, changed, hold or error. A file that is missing, malformed or has no pin stops it " +
    "before any request. With no FILE it reads stdin.",
  examples: [
    "decisions.lock && ./deploy",
    "services/*/decisions.lock --annotate",
    "decisions.lock --format junit > report.xml",
  ],
  stopsWhen: "a pin has changed, or is on hold",
  operand: "files",
  flags: z.object({
    files: z.array(pathFlag("A pin file.")).default([]).meta({ placeholder: "FILE" }),
    format: z.enum(["text", "json", "markdown", "junit"]).optional()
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
    const { io } = context;
    const format = chosenFormat(output);
    const files = [];
    for (const name of names) files.push(await readPinFile(new UserFile(name, "read", io)));
    if (names.length === 0) {
      files.push(
        await PinFile.read(stdinLines(io, "Name the pin file: decisionscope verify decisions.lock")),
      );
    }

    // Every pin is checked before anything is printed, so a reader that leaves cannot change the exit code.
    const pins = await checkPins(files, context, { concurrency, deadlineMs: deadline && deadline * 1000 });
    const exitCode = exitCodeOf(pins);
    const isStdoutOpen = format === "text" ||
      await io.stdout.write(await documentOf(format, pins, context.globals.demo));
    const textOutput = format === "text" ? io.stdout : io.stderr;
    const success = exitCode === EXIT.ok ? `${summaryOf(pins)}\n` : "";
    const isReportOpen = format === "json" ||
      await textOutput.write(pinBlocks(pins, await createLayout(textOutput)) + success);
    if (annotate) await io.stderr.write(annotations(pins));
    if (exitCode !== EXIT.ok && isStdoutOpen && isReportOpen) await io.stderr.write(conclusion(pins));
    return exitCode;
  },
});

async function documentOf(
  format: "json" | "markdown" | "junit",
  pins: CheckedPin[],
  isDemo: boolean,
): Promise<string> {
  if (format === "markdown") return (await import("../render/gate_markdown.ts")).markdownReport(pins, isDemo);
  if (format === "junit") return (await import("../render/gate_junit.ts")).junitReport(pins, isDemo);
  return jsonReport(pins);
}
