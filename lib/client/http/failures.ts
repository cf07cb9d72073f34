/** Says what a failed exchange means, and what to do about it. */
import { DecisionscopeError, type ErrorCode } from "../../support/errors.ts";
import { type Fields, fieldsOf, textOf } from "../../support/json.ts";
import { excerpt } from "../../support/text.ts";
import { READ_SCOPE } from "../../record/tools.ts";
import { hostAndPort } from "../address.ts";
import type { Redact } from "./redact.ts";
import { retryAfterMs } from "../retry.ts";
import { isPermissionError, TOKEN_VARIABLE, URL_VARIABLE } from "./runtime.ts";

/** The endpoint, as far as a message needs it. */
export interface Target {
  url: URL;
  /** The address without its query, which may hold a secret. */
  where: string;
  redact: Redact;
}

const PATH_HINT = `Check ${URL_VARIABLE}: it must be the record's MCP address, which ends in /api/mcp`;

/** A response whose status is not 2xx. `body` is its JSON or its text, already without the token. */
export function statusFailure(response: Response, { where, body }: { where: string; body: unknown }) {
  const { status } = response;
  const retryable = status === 408 || status === 429 || status >= 500;
  const waitMs = retryable ? retryAfterMs(response.headers) : undefined;
  const [code, hint] = meaningOf(status);
  const detail = detailOf(body);
  const message = `The endpoint at ${where} answered HTTP ${status}${detail ? `: ${excerpt(detail)}` : ""}`;
  return new DecisionscopeError(code, message, {
    hint: waitMs ? `It asks for a wait of ${Math.ceil(waitMs / 1000)} s. Try again after that` : hint,
    status,
    retryable,
    retryAfterMs: waitMs,
  });
}

function meaningOf(status: number): [ErrorCode, hint: string] {
  if (status === 401) {
    return [
      "unauthorized",
      `The token is unknown there, or revoked. Check ${TOKEN_VARIABLE} and ${URL_VARIABLE}`,
    ];
  }
  if (status === 403) return ["forbidden", `The token in ${TOKEN_VARIABLE} needs the scope ${READ_SCOPE}`];
  if (status === 407) return ["http_error", "The proxy wants credentials: put them in its address"];
  if (status === 429) return ["rate_limited", "Try again later, or call less often"];
  if (status === 408 || status >= 500) return ["http_error", "The fault is at the endpoint. Try again later"];
  return ["http_error", PATH_HINT];
}

function detailOf(body: unknown): string | undefined {
  if (typeof body === "string") return body.trimStart().startsWith("<") ? undefined : textOf(body);
  const { error, error_description, message } = fieldsOf(body);
  return [fieldsOf(error).message, error_description, message, error].map(textOf).find(Boolean);
}

/** A fault below HTTP. The runtime's own error is not kept, since it may quote the request. */
export function networkFailure(error: unknown, { url, where, redact }: Target): DecisionscopeError {
  if (isPermissionError(error)) {
    const host = redact(hostAndPort(url));
    return new DecisionscopeError("permission_denied", `Deno does not allow a connection to ${host}`, {
      hint:
        `Add --allow-net=${host} to the deno command. If deno install set this up, run that again with it and --force`,
    });
  }
  const reason = excerpt(redact(rootCause(error)));
  // Neither runtime gives certificate failures a type of their own.
  if (/certificate/i.test(reason)) {
    return new DecisionscopeError("certificate", `The certificate of ${where} is not trusted: ${reason}`, {
      hint: "If a private CA signed it, set DENO_CERT (on Node, NODE_EXTRA_CA_CERTS) to that CA's PEM file",
    });
  }
  return new DecisionscopeError("network", `The connection to ${where} failed: ${reason}`, {
    hint: `Check ${URL_VARIABLE} (http or https, host, port), the network and any proxy, then try again`,
    retryable: true,
  });
}

function rootCause(error: unknown, depth = 0): string {
  const { message, cause, errors } = fieldsOf(error);
  const inner = cause ?? (Array.isArray(errors) ? errors[0] : undefined);
  if (inner instanceof Error && depth < 5) return rootCause(inner, depth + 1);
  // Deno leads with the whole address.
  return String(message ?? error).replace(/^error sending request .*?\): (client error \(\w+\): )?/, "");
}

export function redirectFailure(
  status: number,
  { location, problem }: { location: string; problem: string },
) {
  const destination = excerpt(location.replace(/[?#].*/, "")) || "no address";
  return new DecisionscopeError(
    "redirect",
    `The endpoint redirects (${status}) to ${destination}, ${problem}`,
    {
      hint: `If the record has moved, set ${URL_VARIABLE} to its new address, which ends in /api/mcp`,
      status,
    },
  );
}

export function notMcp(where: string, what: string): DecisionscopeError {
  return new DecisionscopeError("invalid_reply", `The endpoint at ${where} sent ${what}, not an MCP reply`, {
    hint: PATH_HINT,
  });
}

export function cutOff(where: string): DecisionscopeError {
  return new DecisionscopeError("network", `The reply from ${where} was cut off, or is not valid JSON`, {
    hint: "Try again. If it keeps happening, look at the endpoint and any proxy before it",
    retryable: true,
  });
}

/** A JSON-RPC error in place of a result. */
export function rpcFailure({ code, message }: Fields): DecisionscopeError {
  const number = typeof code === "number" ? ` (error ${code})` : "";
  const detail = excerpt(textOf(message) ?? "it gave no reason");
  return new DecisionscopeError("protocol_error", `The endpoint refused the request${number}: ${detail}`, {
    hint: "Run decisionscope doctor to check that the endpoint is a decision record with all its tools",
  });
}
