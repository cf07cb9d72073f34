import { Endpoint } from "./endpoint.ts";
import { type ClientOptions, resolveSettings } from "./settings.ts";
import { invalidArgument } from "../support/errors.ts";
import { type Fields, isFields } from "../support/json.ts";
import { checkArguments } from "../record/parameters.ts";
import type { Implementation } from "../record/protocol.ts";
import { quote } from "../support/text.ts";
import { cursorToSend, type ToolName, TOOLS } from "../record/tools.ts";
import type { ChangePage, Filters, Identity, QueryResult } from "../record/types.ts";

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
  /** The most changes to return, 1 to 200. The record's default is 50. */
  limit?: number;
}

/** Reads one organization's record. Calls may run in parallel, and fail only with a `DecisionscopeError`. */
export interface Client {
  /** Asks a question. `no_record` is a result, not a failure: read it with `verdictOf`. */
  queryDecision(question: string, options?: Filters & RequestOptions): Promise<QueryResult>;
  /** Reads one page of the change feed. */
  listDecisionChanges(options?: PageOptions): Promise<ChangePage>;
  /** Tells whose token it is. */
  whoami(options?: RequestOptions): Promise<Identity>;
  /** Cancels the calls under way, and ends the session if there is one. It takes a second at most, and never fails. */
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
  // The version is in deno.json alone, which `deno pack` leaves out of the library's tarball.
  return clientOf(openEndpoint(options, { name: "decisionscope", version: "library" }));
}

export function openEndpoint(options: ClientOptions, product: Implementation): Endpoint {
  return new Endpoint(resolveSettings(checkOptions(options)), product);
}

export function clientOf(endpoint: Endpoint): Client {
  async function call<T>(tool: ToolName, options: RequestOptions = {}, more?: Fields): Promise<T> {
    const { signal, retryRateLimits, ...args } = checkOptions(options);
    return await callTool(endpoint, { tool, args: { ...args, ...more }, signal, retryRateLimits }) as T;
  }
  return {
    queryDecision: (question, options) => call("query_decision", options, { question }),
    listDecisionChanges: (options) => call("list_decision_changes", options),
    whoami: (options) => call("whoami", options),
    close: () => endpoint.close(),
    closed: endpoint.closed,
    retries: endpoint.retries,
  };
}

let resultChecks: Promise<typeof import("../record/results.ts")> | undefined;

/** Calls any tool by name, with its arguments and its result checked. */
export async function callTool(
  endpoint: Endpoint,
  { tool, args, ...options }: { tool: ToolName; args: Fields } & RequestOptions,
): Promise<Fields> {
  const sent = checkArguments(TOOLS[tool].parameters, args);
  if (!cursorToSend(sent.since as string | undefined)) delete sent.since;
  const [payload, { checkResult }] = await Promise.all([
    endpoint.callTool(tool, sent, options),
    // zod loads while the first request is on its way.
    resultChecks ??= import("../record/results.ts"),
  ]);
  checkResult(tool, payload);
  return payload as Fields;
}

/** Refuses what plain JavaScript lets through, such as a cursor in place of `{ since }`. */
export function checkOptions<T extends object>(options: T): T {
  if (!isFields(options)) {
    throw invalidArgument(
      `The options must be an object, got ${quote(options)}`,
      "Pass them as { name: value }",
    );
  }
  if (options.signal !== undefined && !(options.signal instanceof AbortSignal)) {
    const message = `The signal option must be an AbortSignal, got ${quote(options.signal)}`;
    throw invalidArgument(message, "Pass a controller's signal, or leave it out");
  }
  return options;
}

/** For functions whose only option is `signal`: a filter that was given here would be lost. */
export function signalAlone(options: CallOptions): CallOptions {
  const stray = Object.keys(checkOptions(options)).find((name) => name !== "signal");
  if (stray === undefined) return options;
  throw invalidArgument(
    `Unknown option ${quote(stray)}`,
    "The only option is signal. Filters go in the query",
  );
}
