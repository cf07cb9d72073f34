/** Finds where a log file ends by reading only its tail. */
import { MAX_LINES_AFTER_CHECKPOINT, notALog } from "./format.ts";
import { findLogEnd, type LogEnd } from "./end.ts";
import { isFields, parseJson } from "../support/json.ts";
import type { Reader } from "../support/bytes.ts";
import { type Line, LINE_FAULT, readLines } from "../support/lines.ts";

/** A few ordinary pages. A larger tail is read only if this has no checkpoint. */
const FIRST_TAIL_BYTES = 256 * 1024;
const CHECKPOINT_START = `{"cursor":"`;

interface Seekable extends Reader {
  /** Moves to this offset from the start, and returns it. */
  seek(offset: number): Promise<number>;
}

export interface LogTail {
  /** Undefined if the log has not been started yet. */
  end?: LogEnd;
  /** The file's size without a torn last line. */
  intactBytes: number;
}

export async function readLogTail(
  handle: Seekable,
  { name, size }: { name: string; size: number },
): Promise<LogTail> {
  for (let tailBytes = FIRST_TAIL_BYTES;; tailBytes *= 4) {
    const start = Math.max(0, size - tailBytes);
    const { lines, lastLineStart } = await linesFrom(handle, start);
    const last = lines.at(-1);
    const isTorn = last !== undefined && !last.endsInNewline && !isFields(parseJson(last.text.trim()));

    const end = await findLogEnd(
      [lines],
      ({ number }) => start === 0 ? `${name}:${number}` : `Near the end of ${name}`,
    );
    if (end) {
      return isTorn
        ? { end: { ...end, endsInNewline: true }, intactBytes: lastLineStart }
        : { end, intactBytes: size };
    }
    if (start === 0 && lines.every(isBlankOrTornCheckpoint)) return { intactBytes: 0 };
    if (start === 0 || lines.length > MAX_LINES_AFTER_CHECKPOINT) throw notALog(name);
  }
}

async function linesFrom(
  handle: Seekable,
  start: number,
): Promise<{ lines: Line[]; lastLineStart: number }> {
  let position = await handle.seek(start);
  let lastLineStart = start;
  async function read(buffer: Uint8Array): Promise<number | null> {
    const length = await handle.read(buffer);
    const newline = buffer.subarray(0, length ?? 0).lastIndexOf(0x0a);
    if (newline >= 0) lastLineStart = position + newline + 1;
    position += length ?? 0;
    return length;
  }
  const lines = (await Array.fromAsync(readLines({ read }))).flat();
  // A tail starts in the middle of a line. If even that part is too long, a larger tail would not help.
  return {
    lines: start > 0 && lines[0]?.fault !== LINE_FAULT.tooLong ? lines.slice(1) : lines,
    lastLineStart,
  };
}

/** After a power cut, what was not yet on the disk can read as NUL bytes. */
function isBlankOrTornCheckpoint({ text, fault, endsInNewline }: Line): boolean {
  const written = text.replaceAll("\0", "").trim();
  if (fault || endsInNewline) return !fault && text.trim() === "";
  return CHECKPOINT_START.startsWith(written) || written.startsWith(CHECKPOINT_START);
}
