/** Which log `drain` and `watch` continue, if any. */
import { checkFilter } from "../../log/checks.ts";
import { findLogEnd, type LogEnd } from "../../log/end.ts";
import { invalidArgument } from "../../support/errors.ts";
import { type Io, stdinLines } from "../context/io.ts";

export async function logToResume(
  { resume, since, after, status }: { resume: boolean; since?: string; after?: number; status?: string[] },
  io: Io,
): Promise<LogEnd | undefined> {
  const startFlag = since !== undefined ? "--since" : after !== undefined ? "--after" : undefined;
  if (!resume) {
    const log = await io.stdout.existingFile?.();
    if (!log || (startFlag && !log.isStdin)) return undefined;
    throw invalidArgument(
      "This would append to a log without continuing from its end, which would leave a gap",
      "Use decisionscope mirror FILE, or --resume with the log on stdin. If the gap is intended, pass --since now",
    );
  }
  if (startFlag) {
    throw invalidArgument(`${startFlag} and --resume both say where to start`, `Leave out ${startFlag}`);
  }
  const hint =
    "Use decisionscope mirror FILE, which also starts a new log. Or pass the log with < changes.ndjson";
  const log = await findLogEnd(stdinLines(io, hint), ({ number }) => `Line ${number} of the log`);
  if (!log) throw invalidArgument("The input has no checkpoint, so there is nowhere to continue from", hint);
  checkFilter(log, status);
  return log;
}
