/** Which events are the hook's business. Most are not, and need neither the pins nor the code that checks them. */
import type { AgentEvent } from "./event.ts";

/** Without a `guard`, every command is guarded. */
export function needsReply(event: AgentEvent, guard?: RegExp): boolean {
  if (event.kind !== "command") return event.kind !== "other";
  return !guard || guard.test(event.command) || acceptsAnswers(event.command);
}

/** Three searches, because one expression with gaps would take cubic time on a long command. */
export function acceptsAnswers(command: string): boolean {
  let rest = command;
  return [/decisionscope/i, /\bpin\b/, /--(expect|accept-all)/].every((word) => {
    const at = rest.search(word);
    rest = rest.slice(at);
    return at >= 0;
  });
}
