/** Pin files and logs come on stdin, since the program may open no file. */
import { type LogEnd, LogReader } from "../feed/log_reader.ts";
import { type PinEntry, PinFile } from "../pins/pin_file.ts";
import { type DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { trimHeapAfter } from "./heap.ts";
import type { Io } from "./io.ts";
import { type Line, LINE_FAULT, readLines } from "./lines.ts";
import { requireRedirect } from "./redirect.ts";

export async function readPinFile(
  io: Io,
  example: string,
): Promise<{ lines: string[]; entries: PinEntry[] }> {
  requireRedirect(io, { what: "a pin file", example });
  const file = new PinFile();
  for await (const lines of readLines(io.stdin)) {
    for (const line of lines) {
      if (line.fault) throw unreadable(line, "pin file");
      file.add(line.text);
    }
  }
  return { lines: file.lines, entries: file.finish() };
}

export async function readLog(io: Io, example: string): Promise<LogEnd & { isEnded: boolean }> {
  requireRedirect(io, { what: "the log so far", example });
  const reader = new LogReader();
  let isEnded = true;
  for await (const lines of readLines(io.stdin)) {
    for (const line of lines) {
      // A line that was torn inside a character is not UTF-8, and is passed over like any torn line.
      if (line.fault && line.fault !== LINE_FAULT.notUtf8) throw unreadable(line, "log");
      reader.add(line.text, line.number);
      isEnded = line.isEnded;
    }
    await trimHeapAfter(lines.reduce((length, { text }) => length + text.length, 0));
  }
  return { ...reader.finish(), isEnded };
}

function unreadable({ number, fault }: Line, file: string): DecisionscopeError {
  const hint = fault === LINE_FAULT.tooLong
    ? `Check that this is the ${file}`
    : "Save it as UTF-8. Windows PowerShell 5 writes UTF-16 with > and >>; cmd and PowerShell 7 do not";
  return invalidArgument(`Line ${number} of the ${file} ${fault}`, hint);
}
