/** Finds where a log ends, in memory that does not grow with the log. */
import { CursorTrail } from "../feed/cursor_trail.ts";
import { keyOf } from "../feed/selection.ts";
import { BEGINNING } from "../record/tools.ts";
import { invalidArgument } from "../support/errors.ts";
import { atPlace } from "../support/line_errors.ts";
import type { Line } from "../support/lines.ts";
import { count } from "../support/text.ts";
import { CHANGE_LINE_START, type Checkpoint, MAX_LINES_AFTER_CHECKPOINT, parseLogLine } from "./format.ts";

export interface LogEnd {
  checkpoint: Checkpoint;
  trail: CursorTrail;
  /** By key, how many times each change appears after that checkpoint. */
  changesAfterCheckpoint: Map<string, number>;
  endsInNewline: boolean;
}

/** Undefined if the lines have no checkpoint. `placeOf` names a line in messages. */
export async function findLogEnd(
  batches: AsyncIterable<Line[]> | Line[][],
  placeOf: (line: Line) => string,
): Promise<LogEnd | undefined> {
  let trail = new CursorTrail();
  let checkpoint: Checkpoint | undefined;
  let changeLines: Line[] = [];
  let endsInNewline = true;
  const parse = (line: Line) => atPlace(() => placeOf(line), () => parseLogLine(line));

  for await (const lines of batches) {
    for (const line of lines) {
      endsInNewline = line.endsInNewline;
      // Changes are parsed only at the end, since the next checkpoint makes nearly all of them irrelevant.
      const parsed = line.text.startsWith(CHANGE_LINE_START) ? undefined : parse(line);
      if (parsed?.checkpoint) {
        checkpoint = parsed.checkpoint;
        // Another log was joined on here, and will pass the same cursors.
        if (checkpoint.cursor === BEGINNING) trail = new CursorTrail();
        trail.moveTo(checkpoint.cursor);
        changeLines = [];
      } else if ((!parsed || parsed.change) && changeLines.length <= MAX_LINES_AFTER_CHECKPOINT) {
        changeLines.push(line);
      }
    }
  }
  if (!checkpoint) return undefined;
  if (changeLines.length > MAX_LINES_AFTER_CHECKPOINT) {
    throw invalidArgument(
      `The log has more than ${count(MAX_LINES_AFTER_CHECKPOINT, "change")} after its last checkpoint`,
      "Use the log as it was written, with its checkpoint lines",
    );
  }
  const changesAfterCheckpoint = new Map<string, number>();
  for (const key of changeLines.flatMap((line) => parse(line).change ?? []).map(keyOf)) {
    changesAfterCheckpoint.set(key, (changesAfterCheckpoint.get(key) ?? 0) + 1);
  }
  return { checkpoint, trail, changesAfterCheckpoint, endsInNewline };
}
