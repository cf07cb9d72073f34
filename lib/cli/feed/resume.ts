/** Whether a run may continue a log. Each error here prevents a gap or a duplicate in that log. */
import { sortedFilter } from "../../feed/log_format.ts";
import { findLogEnd, type LogEnd } from "../../feed/log_reader.ts";
import { DecisionscopeError, invalidArgument } from "../../support/errors.ts";
import { oneLine, quote } from "../../support/text.ts";
import { type Io, stdinLines } from "../io.ts";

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

export function checkFilter({ checkpoint }: LogEnd, status: string[] | undefined): void {
  const [kept, asked] = [checkpoint.status, status].map(sortedFilter)
    .map((filter) => filter ? `--status ${oneLine(filter.join(","))}` : "no --status");
  if (kept === asked) return;
  throw invalidArgument(
    `The log was created with ${kept}, but this run has ${asked}`,
    `Run it with ${kept}, or start a new log`,
  );
}

export function checkOrganization({ checkpoint }: LogEnd, orgId: string): void {
  if (checkpoint.org_id === orgId) return;
  const message = `This log belongs to organization ${quote(checkpoint.org_id)}, but the token belongs to ${
    quote(orgId)
  }`;
  throw new DecisionscopeError("wrong_organization", message, {
    hint: "Use that organization's token, or start a new log",
  });
}
