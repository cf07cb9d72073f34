import * as z from "zod";
import { RETRIES, TIMEOUT_SECONDS } from "../support/limits.ts";
import { functionSchema, validate } from "../schemas/validation.ts";
import { resolveAddress } from "../settings/address.ts";
import { type Hints, LIBRARY_HINTS } from "../settings/hints.ts";
import type { Fetch } from "./http/pool.ts";
import { resolveToken } from "./token.ts";

/** How a client reaches its record. Given `token` and `url`, it reads no environment variable. */
export interface ClientOptions {
  /** A service token with the scope `mcp:read`. Defaults to `RITHMO_MCP_TOKEN`. */
  token?: string;
  /** The endpoint. Defaults to `RITHMO_MCP_URL`, or to the hosted service if that is unset. */
  url?: string | URL;
  /** Replaces the runtime's `fetch`. It is then responsible for proxies. */
  fetch?: Fetch;
  /** The time limit of a whole call, with its body and retries. Defaults to 30,000; at most 3,600,000. */
  timeoutMs?: number;
  /** How many times to retry after a transient error. Defaults to 2. */
  retries?: number;
  /** Allows plain `http:` to other machines, which sends the token unencrypted. */
  allowHttp?: boolean;
}

export type Settings = Required<Pick<ClientOptions, "token" | "timeoutMs" | "retries">> & {
  url: URL;
  hints: Hints;
  fetch?: Fetch;
};

export const retriesSchema = z.int().min(RETRIES.min).default(RETRIES.default)
  .meta({ placeholder: "N", description: "How many times to retry after a transient error." });

// Strict, because with a misspelled `url` the token would go to the default address.
const optionsSchema = z.strictObject({
  // These two have their own checks, whose messages never repeat the value.
  token: z.custom<string>().optional(),
  url: z.custom<string | URL>().optional(),
  fetch: functionSchema<Fetch>().optional(),
  timeoutMs: z.number().min(TIMEOUT_SECONDS.min * 1000).max(TIMEOUT_SECONDS.max * 1000)
    .default(TIMEOUT_SECONDS.default * 1000),
  retries: retriesSchema,
  allowHttp: z.boolean().optional(),
}) satisfies z.ZodType<ClientOptions>;

export function resolveSettings(options: ClientOptions, hints = LIBRARY_HINTS): Settings {
  const { token, url, allowHttp, ...rest } = validate(optionsSchema, options, { noun: "option" });
  return {
    ...rest,
    hints,
    token: resolveToken(token, hints),
    url: resolveAddress({ url, allowHttp }, hints),
  };
}
