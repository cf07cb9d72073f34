import assert from "node:assert/strict";
import { createClient } from "../mod.ts";
import { identity } from "./support/samples.ts";
import { failure } from "./support/scripted.ts";
import { listen, sdkServer } from "./support/servers.ts";

const clientOf = ({ token, url }, options = {}) => createClient({ token, url, retries: 0, ...options });

for (const hasSessions of [false, true]) {
  for (const asJson of [false, true]) {
    Deno.test(`an SDK server ${hasSessions ? "with" : "without"} sessions, in ${asJson ? "JSON" : "events"}`, async () => {
      using server = sdkServer({ hasSessions, asJson });
      const client = clientOf(server);
      assert.equal((await client.queryDecision("出荷?")).answer, "Yes: 出荷?");
      assert.deepEqual(await client.whoami(), identity);
      assert.equal((await client.listDecisionChanges()).cursor, "0_");
      await failure(client.queryDecision("throw"), "tool_error", /database connection lost/);
      await client.close();

      const calls = Array(4).fill("tools/call");
      const withSession = ["tools/call", "initialize", "notifications/initialized", ...calls, "DELETE"];
      assert.deepEqual(server.methods, hasSessions ? withSession : calls);
      assert.equal(server.sessions.size, 0);
    });
  }
}

Deno.test("parallel calls share one handshake, and one more when the session expires", async () => {
  using server = sdkServer({ hasSessions: true });
  const client = clientOf(server);
  const questions = Array.from({ length: 20 }, (_, n) => `q${n}`);
  for (const handshakes of [1, 2]) {
    const results = await Promise.all(questions.map((question) => client.queryDecision(question)));
    assert.deepEqual(results.map((result) => result.answer), questions.map((question) => `Yes: ${question}`));
    assert.equal(server.methods.filter((method) => method === "initialize").length, handshakes);
    server.sessions.clear();
  }
  await client.close();
});

Deno.test("a ping in the middle of a call is answered", async () => {
  using server = sdkServer({ hasSessions: true, pings: true });
  const client = clientOf(server);
  assert.equal((await client.queryDecision("q")).answer, "Yes: q");
  await client.close();
});

Deno.test("calls in a row reuse one connection, though each reply is a stream", async () => {
  const ports = new Set();
  using server = listen(async (request, { remoteAddr }) => {
    ports.add(remoteAddr.port);
    const reply = { jsonrpc: "2.0", id: (await request.json()).id, result: { structuredContent: identity } };
    const body = ReadableStream.from([`data: ${JSON.stringify(reply)}\n\n`]).pipeThrough(
      new TextEncoderStream(),
    );
    return new Response(body, { headers: { "content-type": "text/event-stream" } });
  });
  const client = clientOf(server);
  for (let call = 0; call < 20; call++) await client.whoami();
  await client.close();
  assert.ok(ports.size < 10, `${ports.size} connections`);
});

Deno.test("a compressed reply is measured as it unpacks", async () => {
  const packed = await new Response(
    new Blob([" ".repeat(40 << 20)]).stream().pipeThrough(new CompressionStream("gzip")),
  ).bytes();
  using server = listen(() => new Response(packed, { headers: { "content-encoding": "gzip" } }));
  const client = clientOf(server);
  await failure(client.whoami(), "too_large", /32 MiB/);
  await client.close();
});

Deno.test("an endpoint that is down is named, with the reason", async () => {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const host = `127.0.0.1:${listener.addr.port}`;
  listener.close();
  const client = clientOf({ token: "rmcp_x", url: `http://${host}/api/mcp` });
  assert.ok((await failure(client.whoami(), "network", new RegExp(`${host}.*refused`))).retryable);
  await client.close();
});
