import { invalidArgument } from "../support/errors.ts";
import type { Io } from "./io.ts";

/** A command that read a terminal would seem to hang. */
export function requireRedirect(io: Io, { what, example }: { what: string; example: string }): void {
  if (!io.stdin.isTerminal) return;
  throw invalidArgument(
    `This reads ${what} from stdin, which is a terminal`,
    `Redirect it, as in: ${example}`,
  );
}
