/** Splits a stream of bytes into lines, within the size limit. */
import { concatenate, type Reader } from "./bytes.ts";
import { isNestedTooDeeply, TOO_DEEP } from "./json.ts";
import { MAX_MESSAGE_BYTES, MAX_MESSAGE_SIZE } from "./limits.ts";

/** Why a line has no text. Each completes the sentence "The line …". */
export const LINE_FAULT = {
  tooLong: `is longer than the limit of ${MAX_MESSAGE_SIZE}`,
  tooDeep: TOO_DEEP,
  utf16: "is UTF-16, not UTF-8",
  notUtf8: "is not valid UTF-8",
};

export interface Line {
  number: number;
  /** Without its LF. A CR or a BOM is kept, and `trim` removes both. */
  text: string;
  fault?: string;
  endsInNewline: boolean;
}

export function readerOf(bytes: Uint8Array): Reader {
  return {
    read(buffer) {
      const chunk = bytes.subarray(0, buffer.length);
      buffer.set(chunk);
      bytes = bytes.subarray(chunk.length);
      return Promise.resolve(chunk.length || null);
    },
  };
}

const NEWLINE = 0x0a;
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Yields the lines of each read together. A line that is too long is reported at once, and its rest is skipped. */
export async function* readLines(input: Reader): AsyncGenerator<Line[]> {
  const buffer = new Uint8Array(64 * 1024);
  // The current line, which may take several reads.
  let parts: Uint8Array[] = [];
  let size = 0;
  let number = 1;
  while (true) {
    const length = await input.read(buffer);
    if (length === null) break;
    const chunk = buffer.subarray(0, length);
    const lines: Line[] = [];
    let start = 0;
    while (start < length) {
      const newline = chunk.indexOf(NEWLINE, start);
      const endsInNewline = newline >= 0;
      // An unfinished part is copied, because the next read overwrites the buffer.
      const part = endsInNewline ? chunk.subarray(start, newline) : chunk.slice(start);
      start += part.length + 1;

      const wasTooLong = size > MAX_MESSAGE_BYTES;
      size += part.length;
      if (size <= MAX_MESSAGE_BYTES) {
        parts.push(part);
        if (endsInNewline) lines.push({ number, ...decoded(parts), endsInNewline });
      } else if (!wasTooLong) {
        parts = [];
        lines.push({ number, text: "", fault: LINE_FAULT.tooLong, endsInNewline: true });
      }
      if (endsInNewline) {
        parts = [];
        size = 0;
        number++;
      }
    }
    yield lines;
  }
  if (parts.length > 0) yield [{ number, ...decoded(parts), endsInNewline: false }];
}

function decoded(parts: Uint8Array[]): Pick<Line, "text" | "fault"> {
  const bytes = concatenate(parts);
  if (isUtf16(bytes)) return { text: "", fault: LINE_FAULT.utf16 };
  try {
    const text = decoder.decode(bytes);
    return isNestedTooDeeply(text) ? { text: "", fault: LINE_FAULT.tooDeep } : { text };
  } catch {
    return { text: "", fault: LINE_FAULT.notUtf8 };
  }
}

/** Only to name the cause: Windows PowerShell's `>` and `>>` write UTF-16. It has a BOM, or every other byte 0. */
function isUtf16([a, b, c, d]: Uint8Array): boolean {
  if ((a === 0xff && b === 0xfe) || (a === 0xfe && b === 0xff)) return true;
  return (a > 0 && b === 0 && c > 0 && d === 0) || (a === 0 && b > 0 && c === 0 && d > 0);
}
