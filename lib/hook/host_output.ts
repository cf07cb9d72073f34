/** The JSON that each coding agent takes from a hook. */
import type { Sender } from "../startup/hook/hosts.ts";

/** Codex drops a reply that has a key that it does not know, so each host gets only the keys that it may need. */
export function contextOutput({ eventName, hasTimestamp }: Sender, context: string): object {
  const isCursor = /^[a-z]/.test(eventName);
  return {
    hookSpecificOutput: { hookEventName: eventName, additionalContext: context },
    ...hasTimestamp && { additionalContext: context },
    ...isCursor && { additional_context: context },
  };
}

/** Copilot CLI does not show stderr to its model. Gemini CLI would let JSON override the exit code. */
export function blockOutput({ eventName, hasTimestamp }: Sender, reason: string): object | undefined {
  const isCopilot = hasTimestamp && eventName === "PreToolUse";
  return isCopilot ? { permissionDecision: "deny", permissionDecisionReason: reason } : undefined;
}
