import * as z from "zod";
import { assertQueryResult, assertResult, identitySchema, pageSchema } from "../record/results.ts";
import { cursorToSend, pageRequestSchema, querySchema } from "../record/tools.ts";
import type { ChangePage, Filters, Identity, QueryResult } from "../record/types.ts";
import { type Fields, parseJson } from "../support/json.ts";
import { validate, validateOptions } from "../schemas/validation.ts";
import { explainTimeAsCursor } from "./cursor_hints.ts";
import { Endpoint } from "./endpoint.ts";
import { type ClientOptions, resolveSettings } from "./settings.ts";

/** What every call takes. */
export interface CallOptions {
  /** Ends the call, or its wait between retries, with an error of the code `aborted`. */
  signal?: AbortSignal;
}

/** What a single call takes. */
export interface RequestOptions extends CallOptions {
  /** Set it to false to get a `rate_limited` error at once, if you do your own pacing. */
  retryRateLimits?: boolean;
}

/** Which page of the feed to read. */
export interface PageOptions extends RequestOptions {
  /** An earlier page's cursor, or `"0_"` for the beginning. The default, `"now"`, returns only the latest cursor. */
  since?: string;
  /** The maximum number of changes to return, 1 to 200. The record's default is 50. */
  limit?: number;
}

/** Reads one organization's record. Calls may run in parallel, and fail only with a `DecisionscopeError`. */
export interface Client {
  /** Asks a question. `no_record` is a result, not a failure: read it with `verdictOf`. */
  queryDecision(question: string, options?: Filters & RequestOptions): Promise<QueryResult>;
  /** Reads one page of the change feed. */
  listDecisionChanges(options?: PageOptions): Promise<ChangePage>;
  /** Returns the token's organization and scopes. */
  whoami(options?: RequestOptions): Promise<Identity>;
  /** Cancels the running calls, and ends the session if there is one. It takes a second at most, and never fails. */
  close(): Promise<void>;
  /** Aborts when the client is closed. */
  readonly closed: AbortSignal;
  /** How many times a call is retried. */
  readonly retries: number;
}

/**
 * Makes a client. It checks the settings at once, and sends nothing before the first call.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { createClient } from "@decisionscope/decisionscope";
 * import { createTestRecord } from "@decisionscope/decisionscope/testing";
 *
 * const { token, url, fetch } = createTestRecord();
 * const client = createClient({ token, url, fetch, timeoutMs: 5000 });
 * assert.deepEqual((await client.whoami()).scopes, ["mcp:read"]);
 * await client.close();
 * ```
 */
export function createClient(options: ClientOptions = {}): Client {
  // The version is only in deno.json, which `deno pack` leaves out of the library's tarball.
  const product = { name: "decisionscope", version: "library" };
  return clientOf(new Endpoint(resolveSettings(options), { product, parse: parseJson }));
}

export const callOptionsSchema = z.strictObject({
  signal: z.instanceof(AbortSignal, { error: "must be an AbortSignal" }).optional(),
}) satisfies z.ZodType<CallOptions>;

const requestOptions = callOptionsSchema.extend({ retryRateLimits: z.boolean().optional() });
const questionSchema = querySchema.pick({ question: true });
const queryOptions = requestOptions.extend(querySchema.omit({ question: true }).shape);
const pageOptions = requestOptions.extend(pageRequestSchema.shape) satisfies z.ZodType<PageOptions>;

export function clientOf(endpoint: Endpoint): Client {
  const call = (tool: string, { signal, retryRateLimits, ...args }: RequestOptions & Fields) =>
    endpoint.callTool(tool, args, { signal, retryRateLimits });
  return {
    async queryDecision(question, options = {}) {
      const args = { ...validate(questionSchema, { question }), ...validateOptions(queryOptions, options) };
      const result = await call("query_decision", args);
      assertQueryResult(result);
      return result;
    },
    async listDecisionChanges(options = {}) {
      const args = validateOptions(pageOptions, options);
      if (!cursorToSend(args.since)) delete args.since;
      const page = await call("list_decision_changes", args).catch((error) => {
        throw explainTimeAsCursor(error, args.since);
      });
      assertResult(pageSchema, page);
      return page;
    },
    async whoami(options = {}) {
      const identity = await call("whoami", validateOptions(requestOptions, options));
      assertResult(identitySchema, identity);
      return identity;
    },
    close: () => endpoint.close(),
    closed: endpoint.closed,
    retries: endpoint.retries,
  };
}
