/** Says what a failed exchange means, and what to do about it. */
import { READ_SCOPE, TOKEN_VARIABLE, URL_VARIABLE } from "../../settings/names.ts";
import {
  addFlagsHint,
  DecisionscopeError,
  type ErrorCode,
  type ErrorDetails,
  isPermissionError,
  notAllowed,
} from "../../support/errors.ts";
import { anyValue, lenientObject, lenientText } from "../../schemas/lenient.ts";
import { excerpt } from "../../support/text.ts";
import { hostAndPort } from "../../support/url.ts";
import type { Redact } from "./redact.ts";
import { retryAfterMs } from "./retry_after.ts";

/** What a message needs to know about the endpoint. */
export interface Target {
  url: URL;
  /** The address without its query, which may contain a secret. */
  where: string;
  redact: Redact;
}

/** An HTTP error status, or a JSON-RPC error. */
export interface Refusal {
  refusal: DecisionscopeError;
  rpcCode: unknown;
}

type Diagnosis = Pick<ErrorDetails, "hint" | "fromGateway">;

const WRONG_PATH: Diagnosis = {
  hint: `Check ${URL_VARIABLE}: it must be the record's MCP address, which ends in /api/mcp`,
};
const GATEWAY: Diagnosis = {
  hint: "A gateway, proxy or sign-in page in front of the record stopped the request. " +
    "Connect to its VPN, or ask its operator to let requests with a bearer token through to /api/mcp",
  fromGateway: true,
};
const PROXY_LOGIN: Diagnosis = {
  hint: "Check the user and password in HTTPS_PROXY (HTTP_PROXY for an http address), " +
    "as in http://user:password@proxy.example:3128",
  fromGateway: true,
};
const PROXY_TUNNEL: Diagnosis = {
  hint: "Check HTTPS_PROXY and its login, and ask the proxy's operator to allow this host. " +
    "To reach the host directly, add it to NO_PROXY",
  fromGateway: true,
};
/** Deno asks for a permission for a SOCKS proxy, but not for an HTTP one. */
const SOCKS_HINT =
  "It is a SOCKS proxy. Unset ALL_PROXY and all_proxy, which override HTTPS_PROXY, and set " +
  "HTTPS_PROXY to an HTTP proxy. To reach the host directly, add it to NO_PROXY";

const CERTIFICATE_HINTS: [RegExp, string][] = [
  [/opening CA file/i, "Set DENO_CERT to the full path of a readable PEM file, or unset it"],
  [
    /CaUsedAsEndEntity/i,
    "The server's certificate is marked as a CA. Its operator must issue one with CA:FALSE",
  ],
  [
    /expired|not ?valid ?yet|not yet valid/i,
    "Check this machine's clock. If it is right, the certificate must be renewed",
  ],
  [/not ?valid ?for ?name|altnames/i, `Use a host name in ${URL_VARIABLE} that the certificate lists`],
];
const UNTRUSTED_HINT = "If your system trusts its CA, set DENO_TLS_CA_STORE=system. " +
  "Otherwise set DENO_CERT (on Node, NODE_EXTRA_CA_CERTS) to that CA's PEM file";

const rpcError = lenientObject({ code: anyValue, message: lenientText });
const errorBody = lenientObject({ error: anyValue, error_description: lenientText, message: lenientText });

/** `body` is the response's JSON or its text, with the token removed. */
export function statusRefusal({ where }: Target, { status, headers }: Response, body: unknown): Refusal {
  const isPage = typeof body === "string" && body.trimStart().startsWith("<");
  const { error, error_description, message } = errorBody.parse(body);
  const rpc = rpcError.parse(error);
  const detail = rpc.message ?? error_description ?? message ??
    lenientText.parse(isPage ? "" : error ?? body);

  const retryable = status === 408 || status === 429 || status >= 500;
  const waitMs = retryable ? retryAfterMs(headers) : undefined;
  const [code, { hint, fromGateway }] = meaningOf(status, isPage);
  const text = `The endpoint at ${where} answered HTTP ${status}${detail ? `: ${excerpt(detail)}` : ""}`;
  const refusal = new DecisionscopeError(code, text, {
    hint: waitMs ? `It asks for a wait of ${Math.ceil(waitMs / 1000)} s. Try again after that` : hint,
    status,
    retryable,
    retryAfterMs: waitMs,
    fromGateway,
  });
  return { refusal, rpcCode: rpc.code };
}

function meaningOf(status: number, isPage: boolean): [ErrorCode, Diagnosis] {
  const badToken = { hint: `The token is unknown or revoked. Check ${TOKEN_VARIABLE} and ${URL_VARIABLE}` };
  const badScope = { hint: `The token in ${TOKEN_VARIABLE} needs the scope ${READ_SCOPE}` };
  const signIn = { ...GATEWAY, hint: `${GATEWAY.hint}. Also check ${TOKEN_VARIABLE}` };
  if (status === 401) return ["unauthorized", isPage ? signIn : badToken];
  if (status === 403) return ["forbidden", isPage ? GATEWAY : badScope];
  if (status === 407) return ["http_error", PROXY_LOGIN];
  if (status === 429) return ["rate_limited", { hint: "Try again later, or call less often" }];
  if (status === 408 || status >= 500) {
    return ["http_error", { hint: "The problem is at the endpoint. Try again later" }];
  }
  return ["http_error", WRONG_PATH];
}

export function rpcRefusal(error: unknown): Refusal {
  const { code, message = lenientText.parse(error) ?? "it gave no reason" } = rpcError.parse(error);
  const text = `The endpoint refused the request${typeof code === "number" ? ` (error ${code})` : ""}`;
  const hint = "Check that the endpoint is a decision record with all its tools";
  return {
    refusal: new DecisionscopeError("protocol_error", `${text}: ${excerpt(message)}`, { hint }),
    rpcCode: code,
  };
}

/** An error below HTTP. The runtime's own error is not kept, since it may quote the request. */
export function networkFailure(error: unknown, { url, where, redact }: Target): DecisionscopeError {
  const cause = rootCause(error);
  // node:http reports a missing permission for a host name as a failed lookup.
  if (isPermissionError(cause) || /getaddrinfo EPERM/.test(String(cause))) {
    const host = redact(hostAndPort(url));
    return notAllowed(`a connection to ${host}`, addFlagsHint(`--allow-net=${host}`));
  }
  // Deno starts its message with the whole address, and Node names the commonest cause by its code alone.
  const reason = excerpt(
    redact(cause instanceof Error ? cause.message : String(cause))
      .replace(/^error sending request .*?\): (client error \(\w+\): )?/, "")
      .replace("connect ECONNREFUSED", "connection refused by"),
  );
  // Neither runtime gives the errors below a type of their own.
  const [, proxy] = reason.match(/^Requires net access to "(.*?)"/) ?? [];
  if (proxy) return notAllowed(`a connection to the proxy ${proxy}, on the way to ${where}`, SOCKS_HINT);
  if (/proxy authentication required|Proxy response \(407\)/i.test(reason)) {
    const message = `The proxy refused the login for a connection to ${where} (HTTP 407)`;
    return new DecisionscopeError("http_error", message, { ...PROXY_LOGIN, status: 407 });
  }
  if (/unsuccessful tunnel|(while|when HTTP) tunneling/i.test(reason)) {
    // Deno does not give the proxy's status, which may be a transient 502.
    const message = `The proxy did not open a connection to ${where}: ${reason}`;
    return new DecisionscopeError("network", message, { ...PROXY_TUNNEL, retryable: true });
  }
  if (/certificate|CA file/i.test(reason)) {
    const hint = CERTIFICATE_HINTS.find(([sign]) => sign.test(reason))?.[1] ?? UNTRUSTED_HINT;
    return new DecisionscopeError(
      "certificate",
      `The certificate of ${where} cannot be verified: ${reason}`,
      { hint },
    );
  }
  return new DecisionscopeError("network", `The connection to ${where} failed: ${reason}`, {
    hint:
      `Check ${URL_VARIABLE} (http or https, host, port), the network and any HTTPS_PROXY or ALL_PROXY, then try again`,
    retryable: true,
  });
}

function rootCause(error: unknown, depth = 0): unknown {
  const inner = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  return inner instanceof Error && depth < 5 ? rootCause(inner, depth + 1) : error;
}

export function redirectFailure(
  { url, redact }: Target,
  { status, location, problem }: { status: number; location: string; problem: string },
): DecisionscopeError {
  const shown = excerpt(redact(location).replace(/[?#].*/, "")) || "no address";
  const diagnosis = location && URL.canParse(location, url.href)
    ? diagnoseRedirect(url, new URL(location, url))
    : WRONG_PATH;
  return new DecisionscopeError("redirect", `The endpoint redirects (${status}) to ${shown}, ${problem}`, {
    ...diagnosis,
    status,
  });
}

function diagnoseRedirect(from: URL, to: URL): Diagnosis {
  if (from.protocol === "https:" && to.protocol === "http:") {
    return {
      hint:
        "Keep the https address: plain http would expose the token. Check whether its path should end in a " +
        "slash, or ask the endpoint's operator to make its proxy pass on X-Forwarded-Proto",
    };
  }
  if (/\/mcp\/?$/.test(to.pathname)) {
    return { hint: `If the record has moved, set ${URL_VARIABLE} to its new address` };
  }
  return /\/mcp\/?$/.test(from.pathname) ? GATEWAY : WRONG_PATH;
}

export function notMcp({ url, where }: Target, what: string): DecisionscopeError {
  const isGateway = what === "a web page" && /\/api\/mcp\/?$/.test(url.pathname);
  const message = `The endpoint at ${where} sent ${what}, not an MCP reply`;
  return new DecisionscopeError("invalid_reply", message, isGateway ? GATEWAY : WRONG_PATH);
}

export function cutOff({ where }: Target): DecisionscopeError {
  return new DecisionscopeError("network", `The reply from ${where} was cut off, or is not valid JSON`, {
    hint: "Try again. If it keeps happening, check the endpoint and any proxy in front of it",
    retryable: true,
  });
}
