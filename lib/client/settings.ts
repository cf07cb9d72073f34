import { invalidArgument } from "../support/errors.ts";
import { RETRIES, TIMEOUT_SECONDS } from "../support/limits.ts";
import { checkArguments, type Parameters } from "../record/parameters.ts";
import { quote } from "../support/text.ts";
import { resolveAddress } from "./address.ts";
import type { Fetch } from "./http/pool.ts";
import { resolveToken } from "./token.ts";

/** How a client reaches its record. Given `token` and `url`, it reads no environment. */
export interface ClientOptions {
  /** A service token with the scope `mcp:read`. Defaults to `RITHMO_MCP_TOKEN`. */
  token?: string;
  /** The endpoint. Defaults to `RITHMO_MCP_URL`, and to the hosted service where that is unset. */
  url?: string | URL;
  /** Sends the requests in place of the runtime's `fetch`. Proxies are then its concern. */
  fetch?: Fetch;
  /** Bounds a whole call, with its body and retries. Defaults to 30,000; at most 3,600,000. */
  timeoutMs?: number;
  /** How often to try again after a passing fault. Defaults to 2. */
  retries?: number;
  /** Allows plain `http:` beyond loopback, which sends the token in the clear. */
  allowHttp?: boolean;
}

export interface Settings {
  token: string;
  url: URL;
  fetch?: Fetch;
  timeoutMs: number;
  retries: number;
}

export const CALL_OPTIONS = {
  timeoutMs: {
    type: "number",
    min: TIMEOUT_SECONDS.min * 1000,
    max: TIMEOUT_SECONDS.max * 1000,
    description: "The most that one call may take, with its retries.",
  },
  retries: { type: "integer", ...RETRIES, description: "How often to try again after a passing fault." },
  allowHttp: {
    type: "boolean",
    description: "Allow plain http beyond loopback. The token travels in the clear.",
  },
} satisfies Parameters;

export function resolveSettings(options: ClientOptions): Settings {
  const { token, url, fetch, ...rest } = options;
  // A misspelt `url` must not pass, since the token would go to the default address.
  const stray = Object.keys(rest).find((name) => !Object.hasOwn(CALL_OPTIONS, name));
  if (stray !== undefined) {
    const known = ["token", "url", "fetch", ...Object.keys(CALL_OPTIONS)].join(", ");
    throw invalidArgument(`Unknown option ${quote(stray)}`, `The options are ${known}`);
  }
  checkArguments(CALL_OPTIONS, rest);
  if (fetch !== undefined && typeof fetch !== "function") {
    throw invalidArgument(
      `The fetch option must be a function, got ${quote(fetch)}`,
      "Pass one, or leave it out",
    );
  }
  return {
    token: resolveToken(token),
    url: resolveAddress({ url, allowHttp: options.allowHttp }),
    fetch,
    timeoutMs: options.timeoutMs ?? TIMEOUT_SECONDS.default * 1000,
    retries: options.retries ?? RETRIES.default,
  };
}
