import { DecisionscopeError, withHint } from "../support/errors.ts";
import { looksLikeTime } from "../schemas/time.ts";

/** Whether the endpoint was reached and rejected the call, as it does for a cursor that it does not accept. */
export function isRejection(error: DecisionscopeError): boolean {
  return error.code === "tool_error" || error.code === "protocol_error" ||
    (error.code === "http_error" && !error.retryable);
}

/** Cursors are opaque, so one that looks like a time is still sent. If it is rejected, this says what to use. */
export function explainTimeAsCursor(
  error: unknown,
  since = "",
  advice = "Use after with list, drain, watch or the MCP tool",
): unknown {
  if (!(error instanceof DecisionscopeError) || !isRejection(error) || !looksLikeTime(since)) return error;
  return withHint(error, `The value of since must be a cursor, not a time. ${advice}`);
}
