/** Runs `list`'s query on a log. */
import type { ChangeFilters } from "../feed/filters.ts";
import { Selection } from "../feed/selection.ts";
import type { Change } from "../record/types.ts";
import { DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { atPlace } from "../support/line_errors.ts";
import type { Line } from "../support/lines.ts";
import { count, oneLine } from "../support/text.ts";
import { Coverage } from "./coverage.ts";
import { type Checkpoint, MAX_LINES_AFTER_CHECKPOINT, notALog, parseLogLine } from "./format.ts";

const SKIPPED_LINES_NAMED = 20;

export interface Listing {
  source: "record" | "log";
  changes: Change[];
  /** Why the list may be incomplete. */
  notes: string[];
  /** The time of a log's newest change. */
  newest?: number;
}

export async function listFromLog(
  batches: AsyncIterable<Line[]>,
  { name, filters }: { name: string; filters: ChangeFilters },
): Promise<Listing> {
  const selection = new Selection(filters);
  const coverage = new Coverage();
  const skipped = { lines: 0, places: [] as string[] };
  let first: Checkpoint | undefined;
  let filtered: Checkpoint | undefined;

  function add(line: Line): void {
    const { change, checkpoint } = parseLogLine(line);
    if (change) {
      selection.add(change);
      coverage.addChange(change);
    } else if (checkpoint) {
      checkCheckpoint(checkpoint, { first: first ??= checkpoint, filters });
      coverage.addCheckpoint(checkpoint);
      if (checkpoint.status) filtered ??= checkpoint;
    } else if ((line.fault || line.text.trim()) && skipped.lines++ < SKIPPED_LINES_NAMED) {
      skipped.places.push(`line ${line.number}${line.fault ? ` ${line.fault}` : ""}`);
    }
  }

  for await (const lines of batches) {
    for (const line of lines) atPlace(() => `${name}:${line.number}`, () => add(line));
    if (!first && skipped.lines > MAX_LINES_AFTER_CHECKPOINT) break;
  }
  if (!first) throw notALog(name);
  const skippedNote = skipped.lines > 0 && describeSkipped(name, skipped);
  if (!coverage.hasReachedHead) {
    throw new DecisionscopeError(
      "io_error",
      `${name} is unfinished: no run has reached the head of the feed`,
      {
        hint: [skippedNote, "Run decisionscope mirror on it to finish it"].filter(Boolean).join(". "),
      },
    );
  }
  const notes = [
    !coverage.hasBeginning &&
    `${name} does not start at the beginning of the feed, so older decisions are missing`,
    coverage.hasBeginning && !coverage.isWhole &&
    `${name} joins an unfinished log to a later one, so decisions between them may be missing`,
    coverage.hasGap && `${name} joins logs that do not meet, so changes between them may be missing`,
    filtered?.status &&
    `${name} has only changes with these statuses: ${oneLine(filtered.status.join(", "))}`,
    skippedNote,
    coverage.endsUnfinished &&
    `${name} ends in an unfinished run, so the newest changes may be missing. Run decisionscope mirror to finish it`,
  ].filter((note) => typeof note === "string");
  return { source: "log", changes: selection.newestFirst(), notes, newest: selection.newest };
}

function describeSkipped(name: string, { lines, places }: { lines: number; places: string[] }): string {
  const named = places.join(", ") + (lines > places.length ? ", …" : "");
  return `Skipped ${count(lines, "line")} of ${name}: not JSON, or not a change (${named})`;
}

function checkCheckpoint(
  { org_id, status }: Checkpoint,
  { first, filters }: { first: Checkpoint; filters: ChangeFilters },
): void {
  if (org_id !== first.org_id) {
    throw invalidArgument(
      "The log mixes the changes of two organizations",
      "Keep one log for each organization",
    );
  }
  if (!status) return;
  const created = `The log was created with --status ${oneLine(status.join(","))}`;
  if (!filters.history) {
    throw invalidArgument(
      `${created}, so it cannot tell how decisions stand now`,
      "Add --history to list its changes, or use a log that has every status",
    );
  }
  const missing = filters.status?.find((asked) => !status.includes(asked));
  if (missing) {
    throw invalidArgument(`${created}, so it has no ${missing} changes`, "Use a log that has that status");
  }
}
