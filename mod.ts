/**
 * A read-only client for a hosted decision record: ask before acting, gate on pinned answers, follow changes.
 * Runs on Deno and on Node 20. Importing it does nothing.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { verdictOf } from "@decisionscope/decisionscope";
 * import { createTestRecord } from "@decisionscope/decisionscope/testing";
 *
 * const client = createTestRecord().client(); // For a real record: createClient()
 * const verdict = verdictOf(await client.queryDecision("Are we still shipping the new onboarding flow?"));
 * assert.equal(verdict.verdict, "answer");
 * await client.close();
 * ```
 *
 * @module
 */
export {
  type CallOptions,
  type Client,
  createClient,
  type PageOptions,
  type RequestOptions,
} from "./lib/client/client.ts";
export type { Fetch } from "./lib/client/http/pool.ts";
export type { ClientOptions } from "./lib/client/settings.ts";
export type { PacingOptions } from "./lib/client/pacer.ts";
export { drain, type DrainOptions } from "./lib/feed/drain.ts";
export { list, type ListOptions } from "./lib/feed/list.ts";
export { watch, type WatchOptions } from "./lib/feed/watch.ts";
export { assertPins, PinCheckError } from "./lib/pins/assert_pins.ts";
export type { PinCheck, Relation } from "./lib/pins/check.ts";
export { type Pin, pin, type Terms } from "./lib/pins/pin.ts";
export { formatPin, parsePins } from "./lib/pins/pin_file.ts";
export { verify, type VerifyOptions } from "./lib/pins/verify.ts";
export { DecisionscopeError, type ErrorCode, type ErrorDetails } from "./lib/support/errors.ts";
export type * from "./lib/record/types.ts";
export { type Answer, type Hold, type HoldReason, type Verdict, verdictOf } from "./lib/record/verdict.ts";
