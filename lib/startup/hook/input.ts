/** Reads a coding agent's event, and then the pin files that apply to it. */
import { tryOrUndefined } from "../../support/paths.ts";
import { type AgentEvent, badEvent, readEvent } from "./event.ts";
import { compileGuard } from "./guard.ts";
import { type Scope, scopeOf } from "./scope.ts";
import { within } from "../../support/abort.ts";
import { type PlainError, toPlainError } from "../../support/errors.ts";
import { HOOK_DEADLINE_SECONDS, TIMEOUT_SECONDS } from "../../support/limits.ts";
import type { Reader } from "../../support/lines.ts";
import { type CommandLine, findFlag } from "../command_line.ts";
import { fileNamesIn } from "../needs.ts";

/** There is no scope where the event is none of the hook's business. */
export type HookInput = { event: AgentEvent; scope?: Scope; startedAt: number } | { failure: PlainError };

/** The flags are not checked yet. A wrong one counts as absent here, and its schema then ends the run. */
export async function readHookInput(
  line: CommandLine,
  { stdin, folder }: { stdin: Reader & { isTerminal: boolean }; folder: string },
): Promise<HookInput> {
  const startedAt = Date.now();
  const asked = Number(findFlag(line, "deadline")?.value);
  const seconds = asked > 0 && asked <= TIMEOUT_SECONDS.max ? asked : HOOK_DEADLINE_SECONDS;
  const source = findFlag(line, "guard")?.value;
  const guard = source ? tryOrUndefined(() => compileGuard(source)) : undefined;

  try {
    if (stdin.isTerminal) throw badEvent("is missing: stdin is a terminal");
    // An event that is already waiting is read, however short the deadline is.
    const event = await within(Math.max(seconds * 1000, 250), readEvent(stdin, folder));
    if (!event) throw badEvent(`did not arrive within ${seconds} s`);
    const scope = await scopeOf(event, {
      names: fileNamesIn(line),
      guard,
      endsAt: startedAt + seconds * 1000,
    });
    return { event, scope, startedAt };
  } catch (error) {
    return { failure: toPlainError(error) };
  }
}
