import type { PinCheck } from "../../pins/verify.ts";
import { count, safeJson } from "../../support/text.ts";
import {
  checkBlock,
  conclusion,
  exitCodeOf,
  nextStep,
  sharesMainError,
  verifyWithProgress,
} from "../render/gate_report.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { Layout } from "../render/layout.ts";
import { readPinFile } from "../stored_input.ts";

export async function run(
  { args, io, client }: Invocation<{ json?: boolean; concurrency?: number }>,
): Promise<number> {
  const { entries } = await readPinFile(io, "decisionscope verify < decisions.lock");
  // Every pin is checked before anything is printed, so a reader that leaves cannot change the exit code.
  const checks = await verifyWithProgress(client(), entries.map((entry) => entry.pin), {
    ...args,
    stderr: io.stderr,
  });
  const isSaidOnce = sharesMainError(checks);
  const exitCode = exitCodeOf(checks);

  const layout = new Layout(io.stdout);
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
}

function jsonLine(check: PinCheck, line: number): string {
  if (check.state !== "error") return `${safeJson({ ...check, line })}\n`;
  const { code, message, hint, retryable, status } = check.error;
  return `${safeJson({ ...check, error: { code, message, hint, retryable, status }, line })}\n`;
}
