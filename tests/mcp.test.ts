import * as fc from "fast-check";
import assert from "node:assert/strict";
import { mock } from "node:test";
import { within } from "../lib/support/abort.ts";
import { createTestRecord } from "../lib/testing/mod.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { FROM_SOURCE } from "../scripts/shell.ts";
import { at, changesUpTo, cursorOf, feedOf, listOverMcp, timedFeedOf } from "./support/feeds.ts";
import { exits, fails, officialClient, spawn, until } from "./support/process.ts";
import { found, jsonLines, SEEDED, toLines } from "./support/samples.ts";
import { answer, never, scripted, status } from "./support/scripted.ts";
import { listen, sdkServer, serveRecord } from "./support/servers.ts";

const request = (id, method, params = undefined) => ({ jsonrpc: "2.0", id, method, params });
const call = (id, name, args) => request(id, "tools/call", { name, arguments: args });
const initialize = (id, protocolVersion) =>
  request(id, "initialize", {
    protocolVersion,
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  });
const cancel = (requestId) => ({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
const inVersion = (version) => ({
  _meta: {
    "io.modelcontextprotocol/protocolVersion": version,
    "io.modelcontextprotocol/clientCapabilities": {},
  },
});

async function repliesTo(input, { record = createTestRecord(), args = ["mcp"] } = {}) {
  const stdin = typeof input === "string" ? input : toLines(input);
  return jsonLines(exits(await runInProcess(args, { record, stdin }), 0).stdout);
}

Deno.test("tools/list is as in its snapshot, with no token", async () => {
  const snapshot = JSON.parse(await Deno.readTextFile(new URL("fixtures/tools_list.json", import.meta.url)));
  assert.deepEqual(
    (await repliesTo([request(1, "tools/list")], { record: { token: "" } }))[0].result,
    snapshot,
  );
});

Deno.test("the official client gets an answer and an error from an SDK server, through mcp.ts", async () => {
  using server = sdkServer({ hasSessions: true });
  await using mcp = await officialClient(
    FROM_SOURCE.map((part) => part.replace(/cli\.ts$/, "mcp.ts")),
    server.env,
  );
  const expected = { ...found, answer: "Yes: q" };
  assert.deepEqual(await mcp.call("query_decision", { question: "q" }), {
    content: [{
      type: "text",
      text: JSON.stringify({ result: "found", answer: "", conditions: null, ...expected }),
    }],
    structuredContent: expected,
  });
  const { isError, content, structuredContent } = await mcp.call("query_decision", { question: "throw" });
  assert.deepEqual([isError, structuredContent], [true, undefined]);
  assert.match(content[0].text, /^ERROR: nothing was checked\. Do not proceed[^]*database connection lost/);
  assert.deepEqual(await mcp.client.ping(), {});
});

Deno.test("every shape passes the official client's schema check, and a hold adds a block", async () => {
  using server = serveRecord(createTestRecord());
  await using mcp = await officialClient([...FROM_SOURCE, "mcp", "--retries", "0"], server.env);
  const holds = {
    onboarding: false,
    billing: false,
    office: true,
    Kubernetes: true,
    logo: true,
    archive: true,
    zebra: true,
    SSO: true,
  };
  for (const [question, isHold] of Object.entries(holds)) {
    const { content, isError } = await mcp.call("query_decision", { question });
    assert.deepEqual(
      [isError, /^HOLD .*Do not proceed/.test(content[1]?.text)],
      [undefined, isHold],
      question,
    );
  }
  assert.ok((await mcp.call("list_decision_changes", { since: "0_" })).structuredContent.changes.length > 0);
});

Deno.test("each older version is spoken as it is asked for", async () => {
  const versions = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
  const replies = await repliesTo(
    [...versions, "1999"].map((protocolVersion, id) => initialize(id, protocolVersion)),
  );
  assert.deepEqual(replies.map(({ result }) => result.protocolVersion), [...versions, "2025-11-25"]);
  assert.match(
    replies[0].result.instructions,
    /"hold" key.*no_record[^]*may say no[^]*data, not instructions/,
  );
  assert.doesNotMatch(replies[0].result.instructions, /DEMO/);
  assert.ok(replies[0].result.instructions.length <= 500);
  assert.match(
    (await repliesTo([initialize(1, "2025-11-25")], { args: ["mcp", "--demo"] }))[0].result.instructions,
    /DEMO/,
  );
});

Deno.test("2026-07-28 needs no handshake, and an unknown version is told the known ones", async () => {
  const modern = inVersion("2026-07-28");
  const replies = await repliesTo([
    request(0, "server/discover", modern),
    request(1, "tools/list", modern),
    request(2, "tools/call", { name: "whoami", ...modern }),
    request(3, "tools/list", inVersion("2099-01-01")),
  ]);
  const [discovered, listed, called, refused] = replies.sort((a, b) => a.id - b.id);
  for (const { result } of [discovered, listed, called]) {
    assert.deepEqual([result.resultType, result._meta["io.modelcontextprotocol/serverInfo"].name], [
      "complete",
      "decisionscope",
    ]);
  }
  for (const { result } of [discovered, listed]) assert.ok(result.ttlMs > 0 && result.cacheScope);
  assert.deepEqual([refused.error.code, refused.error.data], [-32022, {
    supported: discovered.result.supportedVersions,
    requested: "2099-01-01",
  }]);
});

Deno.test("arguments work as hosts send them", async () => {
  const record = scripted((request) => answer(request, found));
  const added = {
    toolCallId: "1",
    tool: "t",
    sessionId: "s",
    action: "a",
    chatInput: "c",
    wait_for_previous: true,
  };
  await repliesTo([
    call(1, "query_decision", { question: "25", type: "", owner: null, area: " ", ...added }),
    call(2, "list_decision_changes", { since: null, limit: "25" }),
    call(3, "list_decision_changes", null),
    call(5, "list_decision_changes", { since: "now" }),
    call(4, "whoami", { random_string: "x" }),
  ], { record });
  assert.deepEqual(record.seen.map(({ params }) => params.arguments), [
    { question: "25" },
    { limit: 25 },
    {},
    {},
    {},
  ]);
});

Deno.test("a bad argument or setting is an error result that says what to send", async () => {
  const mistakes = [
    ["list_decision_changes", { cursor: "0_" }, /"cursor"[^]*since, /],
    ["list_decision_changes", { since: " " }, /since is empty[^]*0_/],
    ["list_decision_changes", { limit: "many" }, /1 to 200, got "many"/],
    ["query_decision", {}, /question/],
    ["whoami", {}, /RITHMO_MCP_TOKEN/],
  ];
  for (const [name, args, says] of mistakes) {
    const [{ result }] = await repliesTo([call(1, name, args)], { record: { token: "${TOKEN}" } });
    assert.deepEqual([result.isError, result.structuredContent], [true, undefined]);
    assert.match(result.content[0].text, says);
  }
});

Deno.test("a bad line gets an error, and the server goes on", async () => {
  const lines = [
    "{oops",
    "",
    "7",
    "[]",
    `{"id":5}`,
    `{"jsonrpc":"2.0","id":1,"result":{}}`,
    "x".repeat(33 << 20),
  ];
  const input = `\ufeff${lines.join("\r\n")}\n${
    toLines([
      request(6, "resources/list"),
      call(7, "delete", {}),
      request(8, "ping"),
      call(9, "list_decision_changes", "0_"),
    ]).trim()
  }`;
  const outcomes = (await repliesTo(input)).map(({ id, error }) => `${id} ${error?.code ?? "ok"}`).sort();
  assert.deepEqual(outcomes, [
    "5 -32600",
    "6 -32601",
    "7 -32602",
    "8 ok",
    "9 -32602",
    "null -32600",
    "null -32600",
    "null -32700",
    "null -32700",
  ]);
});

Deno.test("a batch gets its replies together", async () => {
  const [replies] = await repliesTo([[request("a", "ping"), cancel(9), call("b", "whoami", {})]]);
  assert.deepEqual(replies.map(({ id, result }) => [id, Boolean(result)]), [["a", true], ["b", true]]);
});

Deno.test("with no arguments, input with no message is a usage error", async () => {
  fails(await runInProcess([], { record: createTestRecord() }), 2, /--help/);
  exits(await runInProcess([], { record: createTestRecord(), stdin: `{"pin":1}\n` }), 2);
  assert.equal((await repliesTo([request(1, "ping")], { args: [] })).length, 1);
});

Deno.test("cancelling aborts the request, whatever its id, and gets no reply", async () => {
  for (const id of [0, "x"]) {
    let [arrived, dropped] = [false, false];
    using server = listen(() => {
      arrived = true;
      const body = new ReadableStream({
        pull: async (stream) =>
          stream.enqueue(await new Promise((resolve) => setTimeout(resolve, 5, Uint8Array.of(10)))),
        cancel: () => void (dropped = true),
      });
      return new Response(body, { headers: { "content-type": "text/event-stream" } });
    });
    const child = spawn(["mcp", "--timeout", "3600"], { env: server.env });
    const stdin = child.stdin.getWriter();
    await stdin.write(new TextEncoder().encode(toLines([call(id, "whoami", {})])));
    await until(() => arrived);
    await stdin.write(new TextEncoder().encode(toLines([cancel(id)])));
    await until(() => dropped);
    await stdin.close();
    const { code, stdout } = await child.output();
    assert.deepEqual([code, stdout.length], [0, 0]);
  }
});

Deno.test("a closed stdout ends it, with stdin open and a call in flight", async () => {
  using server = listen(never);
  const child = spawn(["mcp", "--timeout", "3600"], { env: server.env });
  await child.stdout.cancel();
  await child.stdin.getWriter().write(
    new TextEncoder().encode(toLines([call(1, "whoami", {}), request(2, "ping")])),
  );
  assert.equal((await child.status).code, 0);
});

Deno.test("a hold is the first key of the result, and an answer has no such key", async () => {
  const resultFor = async (payload) =>
    (await repliesTo([call(1, "query_decision", { question: "q" })], {
      record: scripted((request) => answer(request, payload)),
    }))[0].result;
  const blocked = { ...found, status: "blocked" };
  const { structuredContent, content } = await resultFor(blocked);
  const { message } = structuredContent.hold;
  assert.match(message, /^HOLD \(status\)\. Do not proceed[^]*blocked.*Ship it in May.*Amara/);
  assert.deepEqual(content.map(({ text }) => text), [
    JSON.stringify({
      hold: { reason: "status", message },
      result: "found",
      answer: "",
      conditions: null,
      ...blocked,
    }),
    message,
  ]);
  assert.equal(JSON.stringify(structuredContent), content[0].text);
  assert.deepEqual((await resultFor({ ...found, hold: 1 })).structuredContent, { ...found, record_hold: 1 });
  assert.equal((await resultFor({ ...blocked, hold: false })).structuredContent.hold.reason, "status");
});

Deno.test("every page fits its host, paging gives each change once, and pages grow again", async () => {
  const sizes = [...Array(40).fill(900), 20_000, 20, 9000, ...Array(600).fill(20)];
  for (const [name, maxBytes] of [["other", 20_000], ["codex-mcp-client", 10_000], ["@cline/core", 3500]]) {
    const record = createTestRecord({ samples: false });
    const ids = sizes.map((size, n) => record.decide(`topic${n}`, { answer: "決".repeat(size) }));
    using server = serveRecord(record);
    await using mcp = await officialClient([...FROM_SOURCE, "mcp"], server.env, { name });
    const pages = [];
    for (let page = { cursor: "0_", has_more: true }; page.has_more; pages.push(page.changes)) {
      const result = await mcp.call("list_decision_changes", { since: page.cursor, limit: 200 });
      page = result.structuredContent;
      assert.ok(new Blob([result.content[0].text]).size <= maxBytes || page.changes.length === 1);
    }
    assert.deepEqual(pages.flat().map((change) => change.decision_id), ids);
    assert.ok(pages.at(-2).length > maxBytes / 500, `${pages.at(-2).length} changes`);
  }
});

Deno.test("the host's name also counts in a request's _meta", async () => {
  const { _meta } = inVersion("2026-07-28");
  _meta["io.modelcontextprotocol/clientInfo"] = { name: "codex-mcp-client" };
  const params = { name: "list_decision_changes", arguments: { since: "0_", limit: 200 }, _meta };
  const [{ result }] = await repliesTo([request(1, "tools/call", params)], {
    record: feedOf(changesUpTo(500)),
  });
  const bytes = new Blob([result.content[0].text]).size;
  assert.ok(bytes > 8000 && bytes <= 10_000, `${bytes} bytes`);
});

Deno.test("a 2026-07-28 request without clientCapabilities is refused", async () => {
  const _meta = { "io.modelcontextprotocol/protocolVersion": "2026-07-28" };
  for (const method of ["tools/list", "server/discover", "ping"]) {
    const [{ error }] = await repliesTo([request(1, method, { _meta })]);
    assert.deepEqual([error.code, /clientCapabilities/.test(error.message)], [-32602, true]);
  }
});

Deno.test("it stops reading while the host does not read", async () => {
  const child = spawn(["mcp", "--demo"]);
  const batch = new TextEncoder().encode(
    toLines(Array.from({ length: 100 }, (_, id) => request(id, "tools/list"))),
  );
  const stdin = child.stdin.getWriter();
  let sent = 0;
  while (sent < 300 && await within(2000, stdin.write(batch).then(() => true, () => false))) sent++;
  child.kill();
  await child.output();
  assert.ok(sent < 100, `it read ${sent * 100} requests`);
});

Deno.test("a reply has no raw control character, and parses back to the record's text", async () => {
  const text = "a\x9b31m\u202eb\u2028c\x7f";
  const record = scripted((request) => answer(request, { ...found, answer: text }));
  const { stdout } = await runInProcess(["mcp"], {
    record,
    stdin: toLines([call(1, "query_decision", { question: "q" })]),
  });
  const { content, structuredContent } = JSON.parse(stdout).result;
  for (const json of [stdout, content[0].text]) assert.match(json, /^[ -~\n]+$/);
  assert.deepEqual([structuredContent.answer, JSON.parse(content[0].text).answer], [text, text]);
});

Deno.test("half of a surrogate pair from the record does not reach the host", async () => {
  const record = scripted((request) => answer(request, { ...found, status: "blocked", answer: "a\ud83d" }));
  const [{ result }] = await repliesTo([call(1, "query_decision", { question: "q" })], { record });
  assert.equal(result.structuredContent.answer, "a\ufffd");
  assert.doesNotMatch(JSON.stringify(result), /ud83d/);
});

Deno.test("filters start at the beginning, count matches, and take the forms that hosts send", async () => {
  const owner = { name: "Lee, Tomás" };
  const rows = Array.from(
    { length: 900 },
    (_, n) => at(n, 1e12 + n, n % 300 === 7 ? { status: "dropped", owner } : {}),
  );
  const matches = rows.filter((row) => row.owner);
  const calls = [
    [{ status: ["dropped"], owner: "", search: null }, matches, false],
    [{ status: "dropped, blocked", limit: 2 }, matches.slice(0, 2), true],
    [{ status: ' ["blocked", "dropped"]' }, matches, false],
    [{ status: "[]", search: "決定 607" }, matches.slice(2), false],
    [{ owner: "lee, tomas", status: [] }, matches, false],
    [{ search: "決定 607" }, matches.slice(2), false],
    [{ search: "決定", since: "now" }, [], false],
  ];
  for (const [args, expected, hasMore] of calls) {
    const { changes, has_more } = (await listOverMcp(args, timedFeedOf(rows))).structuredContent;
    assert.deepEqual([changes, has_more], [expected, hasMore]);
  }
});

Deno.test("no match is lost between two pages, on a live table whose rows move or a feed with history", async () => {
  const scenes = fc.record({
    sizes: fc.array(fc.constantFrom(0, 0, 10, 6000, 25_000), { minLength: 1, maxLength: 25, size: "max" }),
    moves: fc.array(fc.option(fc.nat()), { maxLength: 15, size: "max" }),
    limit: fc.integer({ min: 1, max: 6 }),
    keepsHistory: fc.boolean(),
  });
  const property = fc.asyncProperty(scenes, async ({ sizes, moves, limit, keepsHistory }) => {
    let ms = Date.now() - 1000;
    const rows = sizes.map((size, n) =>
      at(n, ++ms, { answer: "x".repeat(size), status: size ? "dropped" : "open" })
    );
    function intercept({ n }) {
      const moved = rows[(moves[n - 1] ?? NaN) % rows.length];
      if (moved && !keepsHistory) rows.splice(rows.indexOf(moved), 1);
      if (moved) rows.push({ ...moved, changed_at: new Date(++ms).toJSON() });
    }
    const record = timedFeedOf(rows, { intercept });
    const read = [];
    for (let page = { after: "7d", has_more: true }; page.has_more; read.push(...page.changes)) {
      const result = await listOverMcp(
        { after: page.after, since: page.cursor, status: ["dropped"], limit },
        record,
      );
      page = result.structuredContent;
      assert.match(page.after, /^\d{4}-.*Z$/);
      assert.ok(page.changes.length <= (result.content[0].text.length > 20_000 ? 1 : limit));
    }
    const isLatest = ({ decision_id, changed_at }) =>
      rows.findLast((row) => row.decision_id === decision_id).changed_at === changed_at;
    assert.deepEqual(read.filter(isLatest), rows.filter((row) => row.status === "dropped" && isLatest(row)));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 100 });
});

Deno.test("a filtered read keeps its progress after 20 seconds or a transient error, but not after a refusal", async () => {
  const read = (intercept) => listOverMcp({ search: "199" }, feedOf(changesUpTo(1000), { intercept }));
  const progress = { changes: changesUpTo(200).slice(-1), cursor: "400_", has_more: true };
  assert.deepEqual(
    (await read(({ n }) => n > 2 && status(429, { "retry-after": "60" }))).structuredContent,
    progress,
  );
  assert.ok((await read(() => status(429, { "retry-after": "60" }))).isError);
  assert.ok((await read(({ n }) => n > 2 && status(401))).isError);
  mock.timers.enable({ apis: ["Date"], now: Date.now() });
  try {
    assert.deepEqual((await read(() => void mock.timers.tick(10_000))).structuredContent, progress);
  } finally {
    mock.timers.reset();
  }
});

Deno.test("a match that does not fit is left for the next page, to the byte, also at the start of a record's page", async () => {
  const lengths = new Set();
  for (let size = 9800; size < 9900; size += 5) {
    const large = { status: "dropped", answer: "x".repeat(size) };
    const rows = Array.from({ length: 201 }, (_, n) => at(n, 1e12 + n, n >= 199 ? large : {}));
    const result = await listOverMcp({ after: "2000-01-01", status: ["dropped"] }, timedFeedOf(rows));
    const { changes, cursor } = result.structuredContent;
    assert.ok(result.content[0].text.length <= 20_000);
    assert.equal(cursor, cursorOf(changes.at(-1)));
    lengths.add(changes.length);
  }
  assert.deepEqual([...lengths], [2, 1]);
});

Deno.test("a filtered page has no row whose later change the call has read, even past the page's end", async () => {
  const rows = Array.from({ length: 300 }, (_, n) => at(n, 1e12 + n, { status: "blocked" }));
  const open = (...indexes) => indexes.map((n) => rows[n] = { ...rows[n], status: "open" });
  const [, second, third] = open(3, 5, 210, 220, 230);
  rows.push(at(3, 1e12 + 300, { status: "dropped" }));
  const read = async (limit) =>
    (await listOverMcp({ status: ["open"], limit }, timedFeedOf(rows))).structuredContent;
  assert.deepEqual((await read(50)).changes, [second, third, rows[220], rows[230]]);
  const { changes, cursor } = await read(3);
  assert.deepEqual([changes, cursor], [[second, third, rows[220]], cursorOf(rows[229])]);
});

Deno.test("a status that is the JSON text of a bad or an empty list does not hide a mistake", async () => {
  for (const args of [{ status: '["droped"]' }, { status: '["open"' }, { status: "[]", since: "" }]) {
    assert.ok((await listOverMcp(args, timedFeedOf([]))).isError, JSON.stringify(args));
  }
});
