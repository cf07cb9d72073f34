import * as fc from "fast-check";
import assert from "node:assert/strict";
import { rpcError, rpcResult, toolError, toolResult } from "../lib/testing/replies.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { takesAtLeast } from "./support/process.ts";
import { found, identity, SEEDED, TOKEN } from "./support/samples.ts";
import { answer, failure, never, scripted, status, streamed } from "./support/scripted.ts";

const ask = (respond, options = {}) => scripted(respond, options).client.queryDecision("q");
const replyText = (id, payload) => JSON.stringify({ jsonrpc: "2.0", id, result: toolResult(payload) });

Deno.test("a reply split at any bytes reads the same", async () => {
  const payload = { ...found, answer: '出荷する 🚀\r\n"é"' };
  const framings = {
    "application/json": (id) => replyText(id, payload),
    "text/event-stream": (id, end) =>
      [
        ": hi",
        "",
        "id: 1",
        "data:",
        "",
        `data: {"jsonrpc":"2.0","method":"notifications/message"}`,
        "",
        `data: ${replyText(99, found)}`,
        "",
      ]
        .concat(
          "event: message",
          `data: ${replyText(id, payload).replace(",", `,${end}data: `)}`,
          "",
          ": bye",
          "",
        ).join(end),
  };
  const types = fc.constantFrom(...Object.keys(framings));
  const property = fc.asyncProperty(
    types,
    fc.constantFrom("\n", "\r\n", "\r"),
    fc.array(fc.nat(), { maxLength: 60, size: "max" }),
    async (type, end, cuts) => {
      const result = await ask(({ id }) => {
        const bytes = new TextEncoder().encode(framings[type](id, end));
        const edges = [0, ...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length];
        return streamed(edges.slice(1).map((edge, index) => bytes.slice(edges[index], edge)), { type });
      });
      assert.deepEqual(result, payload);
    },
  );
  await fc.assert(property, SEEDED);
});

Deno.test("the library returns plain JSON values, and printed results keep large integers", async () => {
  const text = `{"z":1,"result":"contested","context":{"b":"${TOKEN}","id":12345678901234567890}}`;
  const expected = text.replace(TOKEN, "[redacted]");
  const results = [
    `{"structuredContent":${text}}`,
    JSON.stringify({ content: [{ type: "image" }, { type: "text", text }] }),
  ];
  const stdin =
    `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"query_decision","arguments":{"question":"q"}}}`;
  for (const result of results) {
    const record = scripted(({ id }) => new Response(`{"id":${id},"result":${result}}`));
    const value = await record.client.queryDecision("q");
    assert.deepEqual(value, JSON.parse(expected));
    value.context.id = 2 ** 60;
    assert.equal(JSON.stringify(value.context.id), JSON.stringify(2 ** 60));
    assert.equal(
      (await runInProcess(["query_decision", "q"], { record })).stdout.replace(/\s/g, ""),
      expected,
    );
    assert.equal(
      (await runInProcess(["mcp"], { record, stdin })).stdout.match(/12345678901234567890/g).length,
      2,
    );
  }
});

Deno.test("a stream that stays open is left once the reply is there", async () => {
  let isCancelled = false;
  const options = { staysOpen: true, onCancel: () => isCancelled = true };
  assert.deepEqual(await ask(({ id }) => streamed([`data: ${replyText(id, found)}\n\n`], options)), found);
  assert.ok(isCancelled);
});

Deno.test("a request from the endpoint is declined, and not taken for the reply though it has its id", async () => {
  const { client, seen } = scripted(({ id, method }) =>
    method
      ? streamed([
        `data: {"jsonrpc":"2.0","id":${id},"method":"roots/list"}\n\n`,
        `data: ${replyText(id, found)}\n\n`,
      ])
      : status(202)
  );
  assert.deepEqual(await client.queryDecision("q"), found);
  assert.deepEqual([seen[1].id, seen[1].error.code], [seen[0].id, -32601]);
});

Deno.test("a stalled answer to a ping does not hide the reply", async () => {
  const ping = `data: {"jsonrpc":"2.0","id":"p","method":"ping"}\n\n`;
  assert.deepEqual(
    await ask(({ id, method }) => method ? streamed([ping, `data: ${replyText(id, found)}\n\n`]) : never()),
    found,
  );
});

Deno.test("a reply that is no answer is a failure that names the cause", async () => {
  const nested = `${"[".repeat(20_000)}${"]".repeat(20_000)}`;
  const replies = [
    [({ id }) => rpcResult(id, { ...toolResult(found), isError: true }), "tool_error", /failed/],
    [({ id }) => rpcResult(id, toolError("record_unavailable: slow")), "record_unavailable", /slow/],
    [
      ({ id }) => rpcError(id, { code: -32602, message: "Tool not found" }),
      "protocol_error",
      /-32602.*Tool not found/,
    ],
    [() => rpcError(null, { code: -32700, message: "Parse error" }), "protocol_error", /Parse error/],
    [
      ({ id }) => rpcResult(id, { ...toolResult(found), resultType: "input_required" }),
      "invalid_reply",
      /input_required/,
    ],
    [({ id }) => rpcResult(id + 1, toolResult(found)), "invalid_reply", /id of the request/],
    [({ id }) => rpcResult(id, null), "invalid_reply", /object, got null/],
    [({ id }) => rpcResult(id, { content: [] }), "invalid_reply", /neither/],
    [
      ({ id }) => rpcResult(id, { content: [{ type: "text", text: "Sure!" }] }),
      "invalid_reply",
      /not JSON: Sure!/,
    ],
    [
      ({ id }) => new Response(`{"id":${id},"result":{"structuredContent":${nested}}}`),
      "invalid_reply",
      /nested/,
    ],
    [(request) => answer(request, [found]), "invalid_reply", /object, got a list/],
    [(request) => answer(request, { answer: "Go." }), "invalid_reply", /field result/],
    [(request) => answer(request, { result: "found", answer: 1 }), "invalid_reply", /field answer/],
    [(request) => answer(request, { result: "found_record" }), "invalid_reply", /field subject/],
    [
      () => status(200, { "content-type": "text/html" }, "<title>Sign in</title>"),
      "invalid_reply",
      /web page[^<]*\/api\/mcp/,
    ],
    [() => status(200, {}, "OK"), "invalid_reply", /not JSON/],
    [() => Response.json({ ok: true }), "invalid_reply", /not an MCP reply/],
    [() => status(202), "invalid_reply", /empty 202/],
    [({ id }) => new Response(replyText(id, found).slice(0, -9)), "network", /cut off/],
    [({ id }) => streamed([`data: ${replyText(id, found)}`]), "network", /cut off/],
    [() => streamed(["data: {oops\n\n"], { staysOpen: true }), "network", /not valid JSON/],
    [() => status(200, { "content-length": `${2 ** 30}` }, "{}"), "too_large", /32 MiB/],
    [
      () => streamed(Array(33).fill(new Uint8Array(1 << 20).fill(58)), { staysOpen: true }),
      "too_large",
      /32 MiB/,
    ],
    [
      () => status(200, { "content-length": "2", "transfer-encoding": "chunked" }, " ".repeat(33 << 20)),
      "too_large",
      /32 MiB/,
    ],
    [() => status(401), "unauthorized", /RITHMO_MCP_TOKEN/],
    [() => status(403), "forbidden", /mcp:read/],
    [() => status(404, {}, "<html>Lost</html>"), "http_error", /^[^<]*404[^<]*$/],
    [
      () => Response.json({ error: { message: "Down for repairs" } }, { status: 503 }),
      "http_error",
      /503: Down for repairs/,
    ],
    [
      () => Promise.reject(new TypeError("fetch failed", { cause: new Error("invalid peer certificate") })),
      "certificate",
      /DENO_CERT/,
    ],
  ];
  for (const [respond, code, says] of replies) await failure(ask(respond), code, says);
});

Deno.test("a page or an identity that lacks a field is a failure that names it", async () => {
  const page = { changes: [{ decision_id: "d", changed_at: "t" }], cursor: "1_d", has_more: false };
  const calls = [
    ["listDecisionChanges", { ...page, cursor: "" }, /field cursor/],
    ["listDecisionChanges", { ...page, cursor: "x".repeat(10_001) }, /field cursor/],
    ["listDecisionChanges", { ...page, has_more: "no" }, /field has_more/],
    ["listDecisionChanges", { ...page, changes: [{ decision_id: "d" }] }, /changes\.0\.changed_at/],
    ["whoami", { ...identity, scopes: null }, /field scopes/],
  ];
  for (const [method, payload, says] of calls) {
    await failure(scripted((request) => answer(request, payload)).client[method](), "invalid_reply", says);
  }
});

Deno.test("only 307 and 308 within the origin are followed, three at most", async () => {
  const hops = (times) =>
    scripted((request) =>
      request.n <= times ? status(307 + request.n % 2, { location: `/${request.n}` }) : answer(request, found)
    );
  const three = hops(3);
  assert.deepEqual(await three.client.queryDecision("q"), found);
  assert.deepEqual([three.seen[3].url, three.seen[3].params], [
    "https://record.test/3",
    three.seen[0].params,
  ]);
  await failure(hops(4).client.whoami(), "redirect", /limit/);

  for (
    const [code, location] of [[302, "/login"], [307, "http://record.test/"], [308, "//other.test/"], [
      307,
      "https://record.test:8443/",
    ], [307, ""]]
  ) {
    const { client, seen } = scripted(() => status(code, { location }));
    await failure(client.whoami(), "redirect", new RegExp(`${code}.*${location}`));
    assert.equal(seen.length, 1);
  }
});

Deno.test("no error or result holds the token, or the start of it", async () => {
  const escaped = (json) => json.replaceAll("rmcp", "\\u0072mcp");
  const echoes = [
    (text) => status(500, {}, text),
    (text) => status(401, {}, escaped(JSON.stringify({ error: text }))),
    (text) => status(302, { location: `https://other.test/${encodeURIComponent(text)}` }),
    (text, id) => rpcError(id, { code: 1, message: text }),
    (text, id) => rpcResult(id, toolError(text)),
    (text, id) => rpcResult(id, { resultType: text }),
    (text, id) => rpcResult(id, { content: [{ type: "text", text }] }),
    (text, id) =>
      rpcResult(id, {
        content: [{ type: "text", text: escaped(JSON.stringify({ ...found, answer: text })) }],
      }),
    (text, id) =>
      streamed([`data: ${escaped(replyText(id, { ...found, context: { [text]: [text] } }))}\n\n`]),
    (text) => Promise.reject(new TypeError("fetch failed", { cause: new Error(text) })),
  ];
  const tokens = fc.stringMatching(/^rmcp_[A-Z]{6}[A-Za-z0-9+/=."\\$]{6,30}$/);
  const property = fc.asyncProperty(
    tokens,
    fc.constantFrom(...echoes),
    fc.integer({ min: 0, max: 320 }),
    async (token, echo, lead) => {
      const text = `${"x".repeat(lead)}${token} and ${token}`;
      const url = `https://record.test/${encodeURIComponent(token)}?token=${token}`;
      const outcome = await ask(({ id }) => echo(text, id), { token, url }).catch((error) => error);
      assert.ok(
        !Deno.inspect(outcome, { depth: 9, strAbbreviateSize: Infinity }).includes(token.slice(0, 7)),
      );
    },
  );
  await fc.assert(property, { ...SEEDED, numRuns: 600 });
});

Deno.test("an echoed token is replaced, and a very short one spoils no other word", async () => {
  assert.equal(
    (await ask((request) => answer(request, { ...found, answer: `Use ${TOKEN}.` }))).answer,
    "Use [redacted].",
  );
  const result = await ask((request) => answer(request, { ...found, answer: "latest test" }), {
    token: "test",
  });
  assert.equal(result.answer, "latest [redacted]");
});

Deno.test("a stream that ends or breaks after an event id is resumed, after the wait that it asks for", async () => {
  const broken = (text) =>
    new Response(
      ReadableStream.from((async function* () {
        yield new TextEncoder().encode(text);
        throw new TypeError("reset");
      })()),
      { headers: { "content-type": "text/event-stream" } },
    );
  const responses = [
    () => streamed(["id: a\nretry: 60\ndata:\n\n"]),
    () => streamed([": nothing yet\n\n"]),
    () => broken("id: b\ndata:\n\n"),
    () => streamed([`data: ${replyText(1, found)}\n\n`]),
  ];
  const { client, seen } = scripted(({ n }) => responses[n - 1]());
  await takesAtLeast(180, async () => assert.deepEqual(await client.queryDecision("q"), found));
  assert.deepEqual(
    seen.map(({ init, headers }) => `${init.method} ${headers["last-event-id"]}`),
    ["POST undefined", "GET a", "GET a", "GET b"],
  );
});

Deno.test("a call is sent again if its stream cannot be resumed", async () => {
  for (const refusal of [() => status(405), () => streamed([]), () => Response.json({})]) {
    const { client, seen } = scripted(
      (request) =>
        request.n === 1
          ? streamed(["id: a\ndata:\n\n"])
          : request.n === 2
          ? refusal()
          : answer(request, found),
      { retries: 1 },
    );
    assert.deepEqual(await client.queryDecision("q"), found);
    assert.deepEqual(seen.map(({ init }) => init.method), ["POST", "GET", "POST"]);
  }
});

Deno.test("a hint points at the real cause", async () => {
  const rejected = (message) => () => Promise.reject(new TypeError(message));
  const causes = [
    [() => status(403, {}, "<html>Denied</html>"), /gateway/, /scope/],
    [() => status(401, {}, "<html>Sign in</html>"), /gateway/, /revoked/],
    [() => status(302, { location: "https://sso.test/login?next=/api/mcp" }), /sign-in/, /RITHMO_MCP_URL/],
    [() => status(308, { location: "http://record.test/api/mcp/" }), /Keep the https/, /new address/],
    [() => status(301, { location: "https://new.test/api/mcp" }), /new address/, /gateway/],
    [() => status(407), /password in HTTPS_PROXY/, /RITHMO_MCP_URL/],
    [rejected("Proxy response (407) !== 200 when HTTP Tunneling"), /password in HTTPS_PROXY/, /NO_PROXY/],
    [rejected("Proxy response (403) !== 200 when HTTP Tunneling"), /HTTPS_PROXY.*NO_PROXY/, /RITHMO_MCP_URL/],
    [rejected("invalid peer certificate: UnknownIssuer"), /DENO_TLS_CA_STORE=system.*DENO_CERT/, /CA:FALSE/],
    [rejected("invalid peer certificate: Other(OtherError(CaUsedAsEndEntity))"), /CA:FALSE/, /DENO_CERT/],
    [rejected("invalid peer certificate: certificate expired"), /renewed/, /DENO_CERT/],
    [rejected('invalid peer certificate: certificate not valid for name "x"'), /host name/, /DENO_CERT/],
    [rejected("Failed opening CA file: No such file or directory"), /DENO_CERT to the full path/, /network/],
  ];
  for (const [respond, right, wrong] of causes) {
    const { hint } = await ask(respond).catch((error) => error);
    assert.match(hint, right);
    assert.doesNotMatch(hint, wrong);
  }
});
