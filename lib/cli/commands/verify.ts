import { z } from "zod";
import { PinFile } from "../../pins/pin_file.ts";
import { concurrencySchema, type PinCheck } from "../../pins/verify.ts";
import { count, safeJson } from "../../support/text.ts";
import {
  checkBlock,
  conclusion,
  exitCodeOf,
  nextStep,
  sharesMainError,
  verifyWithProgress,
} from "../render/gate_report.ts";
import { booleanFlag, defineCommand, EXIT } from "../command.ts";
import { createLayout } from "../render/layout.ts";
import { stdinLines } from "../io.ts";

export default defineCommand({
  summary: "Check that every pin on stdin still stands",
  details: "It exits 0 only if the record still gives every pinned answer, with the same conditions.",
  examples: ["< decisions.lock && ./deploy", "--json < decisions.lock"],
  stopsWhen: "a pin has changed, or is on hold",
  flags: z.object({ json: booleanFlag("Print a line of JSON per pin."), concurrency: concurrencySchema }),

  async run(args, { io, client }) {
    const entries = (await PinFile.read(stdinLines(io, "Use: decisionscope verify < decisions.lock")))
      .requirePins();
    // Every pin is checked before anything is printed, so a reader that leaves cannot change the exit code.
    const checks = await verifyWithProgress(client(), entries.map((entry) => entry.pin), {
      ...args,
      stderr: io.stderr,
    });
    const isSaidOnce = sharesMainError(checks);
    const exitCode = exitCodeOf(checks);

    const layout = await createLayout(io.stdout);
    const parts = checks.map((check, index) => {
      const { line } = entries[index];
      return args.json
        ? jsonLine(check, line)
        : isSaidOnce(check)
        ? ""
        : checkBlock(check, { layout, line, more: [["Next", nextStep(check)]] });
    });
    if (exitCode === EXIT.ok && !args.json) {
      parts.push(`${count(checks.length, "pin")} checked, and every one stands\n`);
    }
    const isRead = await io.stdout.write(parts.join(""));
    if (exitCode !== EXIT.ok && isRead) await io.stderr.write(conclusion(checks));
    return exitCode;
  },
});

function jsonLine(check: PinCheck, line: number): string {
  if (check.state !== "error") return `${safeJson({ ...check, line })}\n`;
  const { code, message, hint, retryable, status } = check.error;
  return `${safeJson({ ...check, error: { code, message, hint, retryable, status }, line })}\n`;
}
