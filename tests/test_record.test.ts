import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import assert from "node:assert/strict";
import { createTestRecord } from "../lib/testing/mod.ts";
import { createClient, verdictOf } from "../mod.ts";
import { failure } from "./support/scripted.ts";
import { serveRecord } from "./support/servers.ts";

Deno.test("the samples have every shape and every hold", async () => {
  const client = createTestRecord().client({ retries: 0 });
  const questions = [
    [
      "Are we still shipping the new onboarding flow?",
      {},
      /^found Ship the new onboarding flow to every plan/,
    ],
    ["What did we decide about GitHub integration?", { type: "decision" }, /^found .*GitHub App/],
    ["Who owns the pricing change?", { owner: "priy", surface: "jira" }, /^found Priya owns/],
    ["Who owns the pricing change?", { owner: "Kenji" }, /^no_record no_record/],
    ["Who owns the pricing change?", { type: "follow_up" }, /^no_record no_record/],
    ["When does it ship?", { area: "dark mode" }, /^found Ship dark mode/],
    ["Are we shipping offline mode?", {}, /^found Do not ship/],
    ["Which billing provider?", {}, /^found_record Stay/],
    ["Are we moving office?", {}, /^found_record no_answer/],
    ["Is the longer free trial on?", {}, /closed .*reversed/],
    ["Are we moving to Kubernetes?", {}, /closed .*abandoned/],
    ["Do we build the REST API v2?", {}, /closed .*superseded/],
    ["Are we changing the logo?", {}, /no_record .*no subject matched/],
    ["What is in the archive?", {}, /record_unavailable/],
    ["Zebra?", { surface: "asana" }, /not_observed .*asana/],
    ["Zebra?", { surface: "jira" }, /^no_record no_record/],
  ];
  for (const [question, filters, expected] of questions) {
    const { result, answer, reason, explanation } = verdictOf(await client.queryDecision(question, filters));
    assert.match(`${result.result} ${answer ?? `${reason} ${explanation}`}`, expected);
  }
});

Deno.test("paging keeps the contract, and a changed row moves to the end, with a clock that stands still", async () => {
  const record = createTestRecord({ samples: false, now: () => 1000 });
  const client = record.client();
  assert.deepEqual(await client.listDecisionChanges(), { changes: [], cursor: "0_", has_more: false });
  const ids = ["one", "two", "three"].map((topic) => record.decide(topic, { answer: topic }));
  const full = await client.listDecisionChanges({ since: "0_", limit: 3 });
  assert.deepEqual([full.changes.map((change) => change.decision_id), full.has_more], [ids, true]);
  const { cursor } = full;
  assert.deepEqual(await client.listDecisionChanges({ since: cursor }), {
    changes: [],
    cursor,
    has_more: false,
  });
  assert.equal((await client.listDecisionChanges()).cursor, cursor);

  record.drop("one");
  const [dropped, ...others] = (await client.listDecisionChanges({ since: cursor })).changes;
  assert.deepEqual([dropped.decision_id, dropped.status, others], [ids[0], "dropped", []]);
  const { changes } = await client.listDecisionChanges({ since: "0_" });
  assert.deepEqual(changes.map((change) => change.decision_id), [ids[1], ids[2], ids[0]]);
  await failure(client.listDecisionChanges({ since: "yesterday" }), "tool_error", /invalid cursor/);
});

Deno.test("a history is newest first, and 12 deep at most", async () => {
  const record = createTestRecord({ samples: false });
  record.decide("出荷", { answer: "0" });
  for (let n = 1; n <= 15; n++) record.supersede("出荷", { answer: `${n}` });
  const answers = [];
  for (let at = await record.client().queryDecision("出荷しますか"); at; at = at.supersedes) {
    answers.push(Number(at.answer));
  }
  assert.deepEqual(answers, [15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3]);
  await failure(() => record.drop("nothing"), "invalid_argument", /"nothing"/);
});

Deno.test("each fault fails as often as it was asked to", async () => {
  const record = createTestRecord();
  const client = record.client({ retries: 0, timeoutMs: 300 });
  const faults = [
    [{ status: 429, retryAfter: 7 }, "rate_limited"],
    ["network", "network"],
    ["cut", "network"],
    ["stall", "timeout"],
    ["tool_error", "tool_error"],
    ["record_unavailable", "record_unavailable"],
  ];
  for (const [fault, code] of faults) {
    record.injectFault(fault, { times: 2 });
    await failure(client.whoami(), code);
    await failure(client.whoami(), code);
    assert.equal((await record.client({ retries: 0 }).whoami()).org_id, "org_demo");
  }
  await failure(
    createClient({ token: "rmcp_other", url: record.url, fetch: record.fetch }).whoami(),
    "unauthorized",
  );
});

Deno.test("under Deno.serve it serves the official client, and refuses a limit rather than clamping it", async () => {
  using server = serveRecord(createTestRecord());
  const client = new Client({ name: "test", version: "1.0.0" });
  const requestInit = { headers: { authorization: `Bearer ${server.token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }));
  assert.equal((await client.listTools()).tools.length, 3);
  assert.equal((await client.callTool({ name: "whoami" })).structuredContent.org_id, "org_demo");
  assert.ok((await client.callTool({ name: "list_decision_changes", arguments: { limit: 201 } })).isError);
  await client.close();
});
