/** Errors in files that are read line by line. */
import { DecisionscopeError, invalidArgument } from "./errors.ts";
import { type Line, LINE_FAULT } from "./lines.ts";

/** Runs `read`, and adds the place, such as "Line 3 of a.lock", to any error. */
export function atPlace<T>(place: () => string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof DecisionscopeError)) throw error;
    throw invalidArgument(`${place()}: ${error.message}`, error.hint);
  }
}

export function rejectConflictMarker(text: string): void {
  if (!/^(<{7}|={7}|>{7}|\|{7})/.test(text)) return;
  throw invalidArgument("This is a merge-conflict marker", "Resolve the conflict, and remove its markers");
}

export function unreadableLine({ fault }: Pick<Line, "fault">): DecisionscopeError {
  const hint = fault === LINE_FAULT.tooLong || fault === LINE_FAULT.tooDeep
    ? "Check that this is the right file"
    : "Save it as UTF-8. Windows PowerShell 5 writes UTF-16 with > and >>";
  return invalidArgument(`The line ${fault}`, hint);
}

export function pastLimit(limit: string): DecisionscopeError {
  return invalidArgument(
    `This run would read more than the limit of ${limit}`,
    "Check that these are the right files. If they are, split them over several runs",
  );
}

export function loneCarriageReturns(): DecisionscopeError {
  return invalidArgument(
    "The lines end in a carriage return (CR) alone",
    "Save it with LF or CRLF line endings",
  );
}
