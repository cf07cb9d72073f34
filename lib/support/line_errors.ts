/** What the pin file and the log, which are both kept as lines of text, refuse alike. */
import { DecisionscopeError, invalidArgument } from "./errors.ts";

/** Runs `read`, and names the line in any refusal. */
export function onLine({ file, line }: { file: string; line: number }, read: () => void): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof DecisionscopeError)) throw error;
    throw invalidArgument(`Line ${line} of the ${file}: ${error.message}`, error.hint);
  }
}

export function refuseConflictMarker(text: string): void {
  if (!/^(<{7}|={7}|>{7}|\|{7})/.test(text)) return;
  throw invalidArgument("This is a merge-conflict marker", "Resolve the conflict, and remove its markers");
}
