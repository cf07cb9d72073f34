/** Reads a coding agent's event, and then the pin files that apply to it. */
import { within } from "../../support/abort.ts";
import { type PlainError, toPlainError } from "../../support/errors.ts";
import type { Reader } from "../../support/bytes.ts";
import { tryOrUndefined } from "../../support/paths.ts";
import { type CommandLine, findFlag } from "../command_line.ts";
import { fileNamesIn } from "../needs.ts";
import { timeLimitOf } from "../time_limit.ts";
import { type AgentEvent, badEvent, readEvent } from "./event.ts";
import { compileGuard } from "./guard.ts";
import { type Scope, scopeOf } from "./scope.ts";

/** There is no scope where no pin applies. `endsAt` is the deadline of the whole run. */
export type HookInput = { event: AgentEvent; scope?: Scope; endsAt: number } | { failure: PlainError };

/** The flags are not checked yet. A wrong one counts as absent here, and its schema then ends the run. */
export async function readHookInput(
  line: CommandLine,
  { stdin, folder, onAfterTool }: {
    stdin: Reader & { isTerminal: boolean };
    folder: string;
    onAfterTool?(): void;
  },
): Promise<HookInput> {
  const timeLimit = timeLimitOf(line);
  const source = findFlag(line, "guard")?.value;
  const guard = source ? tryOrUndefined(() => compileGuard(source)) : undefined;

  try {
    if (stdin.isTerminal) throw badEvent("is missing: stdin is a terminal");
    // An event that is already waiting is read, however short the deadline is.
    const event = await within(
      Math.max(timeLimit.seconds * 1000, 250),
      readEvent(stdin, folder, onAfterTool),
    );
    if (!event) throw badEvent(`did not arrive within ${timeLimit.seconds} s`);
    const scope = await scopeOf(event, { names: fileNamesIn(line), guard, timeLimit });
    return { event, scope, endsAt: timeLimit.endsAt };
  } catch (error) {
    return { failure: toPlainError(error) };
  }
}
