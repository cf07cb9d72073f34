/**
 * An in-memory decision record, for testing your own automation with no token and no network.
 *
 * It is a test double. It keeps the record's contract (result shapes, filters, paging, tokens), but it matches
 * a question by its words, where the real record matches by meaning.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { verdictOf } from "@decisionscope/decisionscope";
 * import { createTestRecord } from "@decisionscope/decisionscope/testing";
 *
 * const record = createTestRecord({ samples: false });
 * const ask = async () => verdictOf(await record.client().queryDecision("Are we shipping dark mode?"));
 *
 * record.decide("dark mode", { answer: "Ship it in May.", owner: "Amara" });
 * assert.equal((await ask()).verdict, "answer");
 * record.drop("dark mode");
 * assert.equal((await ask()).verdict, "hold");
 * ```
 *
 * @module
 */
import { DEMO_ORGANIZATION } from "../settings/names.ts";
import { type Client, createClient } from "../client/client.ts";
import type { ClientOptions } from "../client/settings.ts";
import type { QueryResult } from "../record/types.ts";
import type { Fault } from "./faults.ts";
import { type DecisionFields, Ledger } from "./ledger.ts";
import { addSamples } from "./samples.ts";
import { serve, type Service } from "./service.ts";

export type { DecisionFields, Fault };

/** How a test record starts. */
export interface TestRecordOptions {
  /** Whether it has the sample decisions that `--demo` shows. Defaults to true. */
  samples?: boolean;
  /** Defaults to `org_demo`. */
  orgId?: string;
  /** The one token that it accepts. */
  token?: string;
  /** The clock for decisions and changes, in milliseconds. Defaults to `Date.now`. */
  now?: () => number;
}

/** A record in memory. A question finds a topic when it has every word of that topic. */
export interface TestRecord {
  /** The one token that it accepts. */
  readonly token: string;
  /** An address to give with `fetch`. Nothing listens there. */
  readonly url: string;
  /** Answers as the endpoint does, at `/api/mcp`. Give it to `createClient`, or to `Deno.serve`. */
  readonly fetch: (input: string | URL | Request, init?: RequestInit | object) => Promise<Response>;
  /** A client of this record. */
  client(options?: Pick<ClientOptions, "timeoutMs" | "retries">): Client;
  /** Records a decision on a topic, replacing whatever the topic had, and returns its id. */
  decide(topic: string, fields: DecisionFields): string;
  /** Changes the decision in effect, such as its status. Its one row moves to the end of the feed. */
  update(topic: string, fields: Partial<DecisionFields>): void;
  /** Replaces the decision in effect with a new one of the same type and owner, and returns the new id. */
  supersede(topic: string, fields: DecisionFields): string;
  /** Drops the decision in effect. Its topic is closed from then on. */
  drop(topic: string): void;
  /**
   * Adds an unrelated entry, by default an action item, that the topic's questions find from now on, and returns
   * its id. The topic's own decision is untouched, and a question with a filter such as `type` still finds it.
   */
  drift(topic: string, fields: DecisionFields): string;
  /** Gives a topic a fixed result of any shape. The feed does not show it. */
  reply(topic: string, result: QueryResult): void;
  /** Makes the next requests go wrong. `times` defaults to 1, and may be `Infinity`. */
  injectFault(fault: Fault, options?: { times?: number }): void;
  /** Removes the faults that are still to come. */
  clearFaults(): void;
}

/** Makes a record that shares nothing with any other. */
export function createTestRecord(options: TestRecordOptions = {}): TestRecord {
  const { samples = true, orgId = DEMO_ORGANIZATION, token = "rmcp_test_record_token", now = Date.now } =
    options;
  const ledger = new Ledger(now);
  if (samples) addSamples(ledger);
  const service: Service = { ledger, orgId, token, faults: [] };

  const url = "https://record.test/api/mcp";
  // `Deno.serve` passes a request with its connection's details, which are no RequestInit.
  const fetch: TestRecord["fetch"] = (input, init) =>
    serve(service, input instanceof Request ? input : new Request(input, init));
  return {
    token,
    url,
    fetch,
    client: (options) => createClient({ ...options, token, url, fetch }),
    decide: (topic, fields) => ledger.decide(topic, fields),
    update: (topic, fields) => ledger.update(topic, fields),
    supersede: (topic, fields) => ledger.supersede(topic, fields),
    drop: (topic) => ledger.drop(topic),
    drift: (topic, fields) => ledger.drift(topic, fields),
    reply: (topic, result) => ledger.reply(topic, result),
    injectFault: (fault, { times = 1 } = {}) => void (times > 0 && service.faults.push({ fault, times })),
    clearFaults: () => void service.faults.splice(0),
  };
}
