import { quote } from "./text.ts";

/** What went wrong, as a value to branch on. Codes are stable; messages are not. */
export type ErrorCode =
  | "invalid_argument"
  | "invalid_settings"
  | "permission_denied"
  | "unauthorized"
  | "forbidden"
  | "rate_limited"
  | "http_error"
  | "redirect"
  | "network"
  | "certificate"
  | "timeout"
  | "aborted"
  | "tool_error"
  | "protocol_error"
  | "invalid_reply"
  | "too_large"
  | "record_unavailable"
  | "hold"
  | "stuck_cursor"
  | "expired_cursor"
  | "future_change"
  | "wrong_organization"
  | "io_error"
  | "internal";

/** The fields of a {@linkcode DecisionscopeError} besides its code and message. */
export interface ErrorDetails {
  /** What to do about it. */
  hint: string;
  /** Whether the same call may succeed later. Defaults to false. */
  retryable?: boolean;
  /** The HTTP status, where the endpoint refused the request. */
  status?: number;
  /** How long the endpoint asked callers to wait, in milliseconds. */
  retryAfterMs?: number;
  /** Whether a gateway, proxy or sign-in page answered in place of the record. Defaults to false. */
  fromGateway?: boolean;
  /** The reason of the caller's signal, where that ended the call. */
  cause?: unknown;
}

/** Every failure. It never contains the token, the headers or the request. */
export class DecisionscopeError extends Error {
  /** Always `"DecisionscopeError"`. */
  override readonly name: string = "DecisionscopeError";
  /** What went wrong. */
  readonly code: ErrorCode;
  /** What to do about it. */
  readonly hint: string;
  /** Whether the same call may succeed later. */
  readonly retryable: boolean;
  /** The HTTP status, where the endpoint refused the request. */
  readonly status?: number;
  /** How long the endpoint asked callers to wait, in milliseconds. */
  readonly retryAfterMs?: number;
  /** Whether a gateway, proxy or sign-in page answered in place of the record. */
  readonly fromGateway: boolean;

  /** The message says what failed; the fix goes in `details.hint`. */
  constructor(code: ErrorCode, message: string, details: ErrorDetails) {
    super(message, "cause" in details ? { cause: details.cause } : undefined);
    this.code = code;
    this.hint = details.hint;
    this.retryable = details.retryable ?? false;
    this.status = details.status;
    this.retryAfterMs = details.retryAfterMs;
    this.fromGateway = details.fromGateway ?? false;
  }
}

/** The same error with a better hint. */
export function withHint(
  error: DecisionscopeError,
  hint: string,
): DecisionscopeError {
  return new DecisionscopeError(error.code, error.message, { ...error, hint });
}

/** The same error, with more at the start of its message. */
export function withPrefix(prefix: string, error: DecisionscopeError): DecisionscopeError {
  return new DecisionscopeError(error.code, prefix + error.message, error);
}

/** The caller's own mistake, found before any request. */
export function invalidArgument(message: string, hint: string): DecisionscopeError {
  return new DecisionscopeError("invalid_argument", message, { hint });
}

/** A reply that the contract does not allow. */
export function invalidReply(message: string): DecisionscopeError {
  return new DecisionscopeError("invalid_reply", message, {
    hint: "Check that RITHMO_MCP_URL is a decision record's /api/mcp address; if it is, contact its operator",
  });
}

/** The record said that it could not be read just now. */
export function recordUnavailable(message: string): DecisionscopeError {
  return new DecisionscopeError("record_unavailable", message, {
    hint: "Nothing was checked. Try again in a moment",
    retryable: true,
  });
}

/** Converts whatever was thrown to the one error class. Any other error is a bug in this program. */
export function asFailure(error: unknown): DecisionscopeError {
  if (error instanceof DecisionscopeError) return error;
  return new DecisionscopeError("internal", `An unexpected failure: ${quote(String(error))}`, {
    hint: "This is a bug in decisionscope. Please report it, with what you ran",
  });
}

/** An error that can be posted to a worker. */
export type PlainError = Pick<DecisionscopeError, "code" | "message" | "hint">;

export function toPlainError(error: unknown): PlainError {
  const { code, message, hint } = asFailure(error);
  return { code, message, hint };
}

export function fromPlainError({ code, message, hint }: PlainError): DecisionscopeError {
  return new DecisionscopeError(code, message, { hint });
}

/** Whether Deno refused an operation because a permission flag is missing. */
export function isPermissionError(error: unknown): boolean {
  return error instanceof Error && /^Requires \w+ access/.test(error.message);
}

/** The error for that refusal. `action` completes the sentence "Deno does not allow …". */
export function notAllowed(action: string, hint: string): DecisionscopeError {
  return new DecisionscopeError("permission_denied", `Deno does not allow ${action}`, { hint });
}

export function addFlagsHint(flags: string): string {
  return `Add ${flags} to the deno command. If you used deno install, run it again with that and --force`;
}
