/** Decides what a coding agent's event gets. */
import { isBlocking } from "../pins/check.ts";
import { EDIT_WAIT_MS } from "../support/limits.ts";
import type { AgentEvent } from "../startup/hook/event.ts";
import { adviceFor } from "./advice.ts";
import { blockOutput, contextOutput } from "./host_output.ts";
import { blockedByPins, briefing, pinChangeBlocked, stoppedElsewhere, uncheckedNotice } from "./messages.ts";
import type { Scope } from "../startup/hook/scope.ts";
import { canBlock, checkScope, type RecordAccess } from "./check_scope.ts";

/** With neither, the host goes on as it would have. An explicit "allow" would skip its own permission prompt. */
export interface Reply {
  /** The reason to block, for the model. */
  block?: string;
  /** JSON for the host. */
  output?: object;
}

export async function replyTo(event: AgentEvent, scope: Scope, record: RecordAccess): Promise<Reply> {
  const blocked = (reason: string) => ({ block: reason, output: blockOutput(event, reason) });
  if (scope.kind === "pin change") return blocked(pinChangeBlocked(scope.path));

  // A failure or a slow record need not stop what ships nothing.
  const { shipsNothing } = scope;
  const endsAt = shipsNothing ? Math.min(record.endsAt, Date.now() + EDIT_WAIT_MS) : record.endsAt;
  const report = await checkScope(scope, { ...record, endsAt });
  const systemMessage = uncheckedNotice(report);
  if (event.kind === "start" || event.kind === "finished command") {
    const context = briefing(report, { isUpdate: event.kind !== "start" });
    return { output: { ...contextOutput(event, context), systemMessage } };
  }

  const decisions = report.decisions.filter((decision) => canBlock(decision, scope));
  if (decisions.some(({ check }) => isBlocking(check)) || (!shipsNothing && report.errors.length > 0)) {
    const action = event.kind === "edit" ? "edit" : "command";
    return blocked(blockedByPins(action, { ...report, decisions }, adviceFor(decisions, scope.obstacle)));
  }
  const elsewhere = stoppedElsewhere(report);
  if (!elsewhere) return systemMessage ? { output: { systemMessage } } : {};
  const notices = [elsewhere.notice, systemMessage].filter(Boolean).join(" ");
  return { output: { ...contextOutput(event, elsewhere.context), systemMessage: notices } };
}
