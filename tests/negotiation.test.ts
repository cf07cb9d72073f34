import assert from "node:assert/strict";
import { rpcError, rpcResult } from "../lib/testing/replies.ts";
import { until } from "./support/process.ts";
import { identity } from "./support/samples.ts";
import { answer, failure, never, scripted, status } from "./support/scripted.ts";

/** Wants a handshake, and speaks an older version. `intercept` may replace any response. */
function withSessions(intercept = (_request) => undefined, options = {}) {
  return scripted(async (request) => {
    const replaced = await intercept(request);
    if (replaced) return replaced;
    if (request.method === "initialize") {
      const response = rpcResult(request.id, { protocolVersion: "2025-03-26" });
      response.headers.set("mcp-session-id", `s${request.n}`);
      return response;
    }
    if (!request.headers["mcp-session-id"]) return status(400, { "mcp-session-id": "not from initialize" });
    return request.id === undefined ? status(202) : answer(request, identity);
  }, options);
}

const steps = (seen) => seen.map(({ method, init }) => method ?? init.method);

Deno.test("a handshake's version and session are adopted, and no id is used twice", async () => {
  const { client, seen } = withSessions();
  await client.whoami();
  await client.close();
  await client.close();
  assert.deepEqual(
    seen.map(({ id, headers }) => [id, headers["mcp-protocol-version"], headers["mcp-session-id"]]),
    [
      [1, "2025-11-25", undefined],
      [2, undefined, undefined],
      [undefined, "2025-03-26", "s2"],
      [3, "2025-03-26", "s2"],
      [undefined, "2025-03-26", "s2"],
    ],
  );
});

Deno.test("an endpoint of 2026-07-28 gets that form, from then on at once", async () => {
  for (const code of [-32020, -32021, -32022]) {
    const { client, seen } = scripted((request) =>
      request.params._meta ? answer(request, identity) : rpcError(request.id, { code, message: "No" }, 400)
    );
    await client.whoami();
    await client.whoami();
    assert.equal(seen.length, 3);
    const { headers, params: { _meta } } = seen[2];
    assert.deepEqual([headers["mcp-protocol-version"], headers["mcp-method"], headers["mcp-name"]], [
      "2026-07-28",
      "tools/call",
      "whoami",
    ]);
    assert.equal(_meta["io.modelcontextprotocol/protocolVersion"], "2026-07-28");
    assert.deepEqual(_meta["io.modelcontextprotocol/clientCapabilities"], {});
  }
});

Deno.test("an endpoint that refuses every form is a failure, not a loop", async () => {
  for (
    const refusal of [() => status(400, {}, "Bad"), () => rpcError(1, { code: -32022, message: "Bad" }, 400)]
  ) {
    const { client, seen } = scripted(refusal, { retries: 2 });
    assert.equal((await failure(client.whoami(), "http_error", /400: Bad/)).status, 400);
    assert.equal(seen.length, 2);
  }
});

Deno.test("a session that is lost at once is tried again", async () => {
  const lost = ({ headers, method }) =>
    method === "tools/call" && headers["mcp-session-id"] === "s2" && status(404);
  assert.deepEqual(await withSessions(lost, { retries: 1 }).client.whoami(), identity);
  await failure(withSessions(lost).client.whoami(), "http_error", /lost a session/);
});

Deno.test("a handshake that fails half-way leaves no session open, and is not remembered", async () => {
  const { client, seen } = withSessions(({ n }) => n === 3 && status(503));
  await failure(client.whoami(), "http_error", /503/);
  assert.deepEqual(steps(seen), ["tools/call", "initialize", "notifications/initialized", "DELETE"]);
  assert.deepEqual(await client.whoami(), identity);
});

Deno.test("cancelling the call that began a handshake does not end it for the others", async () => {
  const gate = Promise.withResolvers();
  const { client, seen } = withSessions(({ method }) => method === "initialize" && gate.promise);
  const first = new AbortController();
  const [cancelled, other] = [client.whoami({ signal: first.signal }), client.whoami()];
  await until(() => steps(seen).includes("initialize"));
  first.abort();
  await failure(cancelled, "aborted");
  gate.resolve();
  assert.deepEqual(await other, identity);
  assert.equal(steps(seen).filter((step) => step === "initialize").length, 1);
});

Deno.test("a stalled handshake does not hold later calls for ever", async () => {
  const { client } = withSessions(({ n }) => n === 2 && never(), { timeoutMs: 200 });
  await failure(client.whoami(), "timeout");
  await until(() => client.whoami().catch(() => false));
});

Deno.test("ending a session is tried once, and never fails or hangs", async () => {
  for (const ending of [never, () => status(503), () => Promise.reject(new Error("reset"))]) {
    const { client, seen } = withSessions(({ init }) => init.method === "DELETE" && ending(), { retries: 2 });
    await client.whoami();
    await client.close();
    assert.equal(steps(seen).filter((step) => step === "DELETE").length, 1);
  }
});

const INITIALIZE_FIRST = [
  () => status(400, {}, "first"),
  () => status(404, {}, "first"),
  () => status(422, {}, "first"),
  ({ id }) => rpcError(id, { code: 0, message: "first" }),
];

Deno.test("each way to say initialize first starts one handshake", async () => {
  for (const refuse of INITIALIZE_FIRST) {
    const { client, seen } = withSessions((request) => request.n === 1 && refuse(request));
    assert.deepEqual(await client.whoami(), identity);
    assert.deepEqual(steps(seen), ["tools/call", "initialize", "notifications/initialized", "tools/call"]);
  }
});

Deno.test("a handshake that is refused likewise reports the first refusal, and any other failure itself", async () => {
  for (const first of INITIALIZE_FIRST) {
    for (const second of [() => status(404), ({ id }) => rpcError(id, { code: 0, message: "second" })]) {
      const { client, seen } = scripted((request) => (request.n === 1 ? first : second)(request), {
        retries: 2,
      });
      await assert.rejects(client.whoami(), /first/);
      assert.equal(seen.length, 2);
    }
    const busyOnce = (request) => request.n === 1 ? first(request) : request.n === 2 && status(503);
    await failure(withSessions(busyOnce).client.whoami(), "http_error", /503/);
    assert.deepEqual(await withSessions(busyOnce, { retries: 1 }).client.whoami(), identity);
  }
});

Deno.test("after a result, a JSON-RPC error is only an error", async () => {
  const { client, seen } = scripted((request) =>
    request.n === 1 ? answer(request, identity) : rpcError(request.id, { code: -32602, message: "No" })
  );
  await client.whoami();
  await failure(client.whoami(), "protocol_error");
  assert.equal(seen.length, 2);
});

Deno.test("a call that is given up in a session is cancelled there, before the session ends", async () => {
  for (const giveUp of ["timeout", "signal", "close"]) {
    const { client, seen } = withSessions(({ n }) => n === 4 && never(), {
      timeoutMs: giveUp === "timeout" ? 300 : 30_000,
    });
    const caller = new AbortController();
    const call = failure(
      client.whoami({ signal: caller.signal }),
      giveUp === "timeout" ? "timeout" : "aborted",
    );
    await until(() => seen.length >= 4);
    if (giveUp === "signal") caller.abort();
    if (giveUp !== "close") await call;
    await Promise.all([client.close(), call]);
    assert.deepEqual(steps(seen).slice(4), ["notifications/cancelled", "DELETE"]);
    assert.deepEqual([seen[4].params.requestId, seen[4].headers["mcp-session-id"]], [seen[3].id, "s2"]);
  }
});

Deno.test("after a header mismatch, the arguments that the schema marks are sent as headers", async () => {
  const properties = {
    question: { "x-mcp-header": "Question" },
    owner: { "x-mcp-header": "Owner" },
    area: { "x-mcp-header": "a b" },
  };
  const { client, seen } = scripted((request) => {
    if (!request.params._meta) return rpcError(request.id, { code: -32022, message: "No" }, 400);
    if (request.method === "tools/list") {
      return rpcResult(request.id, { tools: [{ name: "query_decision", inputSchema: { properties } }] });
    }
    return request.headers["mcp-param-Question"]
      ? answer(request, { result: "no_record" })
      : rpcError(request.id, { code: -32020, message: "No" }, 400);
  });
  const sent = async (question) => {
    await client.queryDecision(question, { area: "x" });
    return Object.entries(seen.at(-1).headers).filter(([name]) => name.startsWith("mcp-param"));
  };
  assert.deepEqual(await sent("Ship it?"), [["mcp-param-Question", "Ship it?"]]);
  assert.deepEqual(await sent("é\n"), [["mcp-param-Question", "=?base64?w6kK?="]]);
  assert.equal(seen.length, 5);
});

Deno.test("after a handshake, a JSON-RPC error opens no further session", async () => {
  const { client, seen } = withSessions(({ id, method }) =>
    method === "tools/call" && rpcError(id, { code: -32602, message: "No" })
  );
  for (let call = 0; call < 3; call++) await failure(client.whoami(), "protocol_error");
  assert.equal(steps(seen).filter((step) => step === "initialize").length, 1);
});
