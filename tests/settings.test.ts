import assert from "node:assert/strict";
import { createClient } from "../mod.ts";
import { identity, TOKEN } from "./support/samples.ts";
import { answer, failure, scripted } from "./support/scripted.ts";

const whoami = (request) => answer(request, identity);
const create = (options) => () => scripted(whoami, options);

Deno.test("a token works as people paste it", async () => {
  for (
    const token of [
      ` ${TOKEN}\r\n`,
      `\ufeff${TOKEN}`,
      `bearer  ${TOKEN}`,
      `'${TOKEN}'`,
      `"Bearer ${TOKEN}"`,
      `Bearer "${TOKEN}"`,
    ]
  ) {
    const { client, seen } = scripted(whoami, { token });
    await client.whoami();
    assert.equal(seen[0].headers.authorization, `Bearer ${TOKEN}`);
  }
});

Deno.test("a token that cannot be one is refused by name, and not repeated", async () => {
  const tokens = [
    "",
    " ",
    "Bearer ",
    `""`,
    "<token>",
    "${TOKEN}",
    "{{token}}",
    "${{ secrets.T }}",
    `${TOKEN}\nx`,
    `${TOKEN}…`,
    null,
    7,
  ];
  for (const token of tokens) {
    const error = await failure(create({ token }), "invalid_settings", /RITHMO_MCP_TOKEN/);
    assert.ok(!Deno.inspect(error).includes(TOKEN));
  }
});

Deno.test("a bad address is an error, never the default, and is not repeated", async () => {
  const refusals = [
    ["", /blank/],
    ["  ", /blank/],
    ["${RITHMO_MCP_URL}", /placeholder/],
    [null, /not an http/],
    [TOKEN, /not an http/],
    ["record.test/api/mcp", /not an http/],
    ["ftp://record.test", /not an http/],
    ["https://*.record.test/api/mcp", /host name/],
    ["https://a.test,b.test/api/mcp", /host name/],
    [`https://me:${TOKEN}@record.test/api/mcp`, /user name/],
    ["http://record.test/api/mcp", /set allowHttp/],
    ["http://127.0.0.1.record.test/api/mcp", /set allowHttp/],
  ];
  for (const [url, says] of refusals) {
    assert.ok(!Deno.inspect(await failure(create({ url }), "invalid_settings", says)).includes(TOKEN));
  }
});

Deno.test("plain http is for loopback, or for those who ask for it", async () => {
  const allowed = [{ url: "http://localhost:1/a" }, { url: "http://[::1]:1/a" }, {
    url: "http://record.test/a",
    allowHttp: true,
  }];
  for (const options of allowed) {
    const { client, seen } = scripted(whoami, options);
    await client.whoami();
    assert.equal(seen[0].url, options.url);
  }
});

Deno.test("options out of range or misspelt are refused", async () => {
  const wrong = [
    { timeoutMs: 0 },
    { timeoutMs: 3_600_001 },
    { timeoutMs: NaN },
    { retries: -1 },
    { retries: 1.5 },
    { allowHttp: "no" },
    { baseUrl: "x" },
    { fetch: 1 },
  ];
  for (const options of wrong) {
    await failure(create(options), "invalid_argument", new RegExp(Object.keys(options)[0]));
  }
  await failure(() => createClient(TOKEN), "invalid_argument", /object, got "\[redacted\]"/);
});

Deno.test("given a token and an address, it needs no permission", { permissions: "none" }, async () => {
  assert.deepEqual(await scripted(whoami).client.whoami(), identity);
  await failure(
    () => createClient({ token: TOKEN }),
    "permission_denied",
    /--allow-env=RITHMO_MCP_TOKEN,RITHMO_MCP_URL/,
  );
});

Deno.test("a bad argument is refused before any request", async () => {
  const { client, seen } = scripted(whoami);
  const calls = [
    [() => client.queryDecision(" "), /question is empty/],
    [() => client.queryDecision(), /question must be text/],
    [() => client.queryDecision("x".repeat(10_001)), /10,000 characters/],
    [() => client.queryDecision("q", { type: "verdict" }), /one of action_item.*"verdict"/],
    [() => client.queryDecision("q", { signal: true }), /AbortSignal/],
    [() => client.listDecisionChanges({ limit: 201 }), /1 to 200, got 201/],
    [() => client.listDecisionChanges({ since: "" }), /since is empty/],
    [() => client.listDecisionChanges({ cursor: "0_" }), /"cursor"[^]*since/],
    [() => client.listDecisionChanges("0_"), /object/],
  ];
  for (const [call, says] of calls) await failure(call, "invalid_argument", says);
  assert.equal(seen.length, 0);
});

Deno.test("the text limit counts characters, not UTF-16 units", async () => {
  const { client } = scripted((request) => answer(request, { result: "no_record" }));
  assert.deepEqual(await client.queryDecision("🚀".repeat(10_000)), { result: "no_record" });
});
