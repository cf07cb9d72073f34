import { HOOK_DEADLINE_SECONDS, TIMEOUT_SECONDS } from "../support/limits.ts";
import { type CommandLine, findFlag } from "./command_line.ts";
import { needsOf } from "./needs.ts";

export interface TimeLimit {
  seconds: number;
  endsAt: number;
  /** The flag that allows more time. */
  flag: "--deadline" | "--timeout";
}

/** It starts now. The flags are not checked yet: a wrong one counts as absent, and its schema then ends the run. */
export function timeLimitOf(line: CommandLine): TimeLimit {
  function secondsIn(name: string): number | undefined {
    const seconds = Number(findFlag(line, name)?.value);
    return seconds > 0 && seconds <= TIMEOUT_SECONDS.max ? seconds : undefined;
  }
  const deadline = secondsIn("deadline") ?? (needsOf(line).isHook ? HOOK_DEADLINE_SECONDS : undefined);
  const seconds = deadline ?? secondsIn("timeout") ?? TIMEOUT_SECONDS.default;
  return { seconds, endsAt: Date.now() + seconds * 1000, flag: deadline ? "--deadline" : "--timeout" };
}
