/** Finds where a log ends, in memory that does not grow with it. */
import { invalidArgument } from "../support/errors.ts";
import { fieldsOf, isFields, jsonOf } from "../support/json.ts";
import { onLine, refuseConflictMarker } from "../support/line_errors.ts";
import { count } from "../support/text.ts";
import { CursorTrail } from "./cursor_trail.ts";
import { CHANGE_LINE_START, type Checkpoint, checkpointFrom, keyOf } from "./log_format.ts";

/** A run leaves about a page after its last checkpoint. Far more means that checkpoints were taken out. */
const MAX_LINES_AFTER_CHECKPOINT = 10_000;

export interface LogEnd {
  checkpoint: Checkpoint;
  trail: CursorTrail;
  /** How often each change stands after that checkpoint. */
  logged: Map<string, number>;
}

export class LogReader {
  #checkpoint?: Checkpoint;
  readonly #trail = new CursorTrail();
  /** Left unparsed, since the next checkpoint makes nearly all of them irrelevant. */
  #changeLines: string[] = [];

  add(text: string, line: number): void {
    if (text.startsWith(CHANGE_LINE_START)) return this.#addChange(text);
    onLine({ file: "log", line }, () => {
      refuseConflictMarker(text);
      const value = jsonOf(text);
      // What is not a whole object is blank, or torn by a run that was killed.
      if (!isFields(value)) return;
      if ("change" in value) return this.#addChange(text);
      this.#checkpoint = checkpointFrom(value);
      this.#trail.moveTo(this.#checkpoint.cursor);
      this.#changeLines = [];
    });
  }

  finish(): LogEnd {
    if (!this.#checkpoint) {
      throw invalidArgument(
        "The input has no checkpoint, so there is no telling where to go on from",
        "Pass the log with < changes.ndjson. Start a new one without --resume: decisionscope drain --since 0_",
      );
    }
    if (this.#changeLines.length > MAX_LINES_AFTER_CHECKPOINT) {
      throw invalidArgument(
        `The log has more than ${count(MAX_LINES_AFTER_CHECKPOINT, "change")} after its last checkpoint`,
        "Pass the log as drain wrote it, with its checkpoint lines",
      );
    }
    const logged = new Map<string, number>();
    for (const text of this.#changeLines) {
      const { change } = fieldsOf(jsonOf(text));
      if (change) logged.set(keyOf(change), (logged.get(keyOf(change)) ?? 0) + 1);
    }
    return { checkpoint: this.#checkpoint, trail: this.#trail, logged };
  }

  #addChange(text: string): void {
    if (this.#changeLines.length <= MAX_LINES_AFTER_CHECKPOINT) this.#changeLines.push(text);
  }
}
