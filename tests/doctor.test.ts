import assert from "node:assert/strict";
import { rpcResult, toolError } from "../lib/testing/replies.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { FROM_SOURCE_WITH_FILES } from "../scripts/shell.ts";
import { onFakeClock } from "./support/clock.ts";
import { httpDate } from "./support/feeds.ts";
import { exits, run } from "./support/process.ts";
import { identity, TOKEN } from "./support/samples.ts";
import { answer, scripted, status } from "./support/scripted.ts";
import { sdkServer } from "./support/servers.ts";

const PAGES = {
  undefined: { tools: [{ name: "whoami" }, { name: "other" }], nextCursor: "2" },
  2: { tools: [{ name: "query_decision" }, { name: "list_decision_changes" }] },
};
const endpoint = ({ whoami = (request) => answer(request, identity), pages = PAGES } = {}) =>
  scripted((request) =>
    request.method === "tools/list" ? rpcResult(request.id, pages[request.params.cursor]) : whoami(request)
  );
const doctor = (record) => runInProcess(["doctor", "--retries", "0"], { record });

Deno.test("a good set-up passes, with the protocol and the permissions in force", async () => {
  using server = sdkServer({ hasSessions: true });
  const { stdout } = exits(await run(["doctor"], { env: server.env }), 0);
  assert.deepEqual(stdout.match(/^\w+/gm), [...Array(6).fill("ok"), "info", "info", "info"]);
  assert.match(stdout, /files .*need --allow-read=\. --allow-write=\./);
  const withFiles = await run(["doctor"], { env: server.env, program: FROM_SOURCE_WITH_FILES });
  assert.match(withFiles.stdout, /Not granted: .*read, write.*\n.*files that it names in this folder/);
  assert.match(stdout, /git +Not available/);
  assert.match(withFiles.stdout, /git +It may be run/);
  assert.match(stdout, /MCP 2025-11-25, with a session, round trip \d+ ms/);
  assert.match(
    stdout,
    /Granted: net to 127.0.0.1:\d+, RITHMO_MCP_TOKEN, RITHMO_MCP_URL\. Not granted: net to any host, any variable, read/,
  );
});

Deno.test("tools count on any page of the list", async () => {
  exits(await doctor(endpoint()), 0);
});

Deno.test("each failure is on its own check's line, with its remedy", async () => {
  const setUps = [
    [{ token: "<token>", url: "" }, /^FAIL +address .*blank.*\nFAIL +token .*placeholder.*\nskip/],
    [{ token: `${TOKEN}…`, url: `https://record.test/${TOKEN}` }, /^FAIL +token/m],
    [endpoint({ whoami: () => status(404) }), /^FAIL +connection .*404.*\/api\/mcp/m],
    [
      endpoint({ whoami: () => status(401, {}, TOKEN) }),
      /^ok +connection.*\nFAIL +organization .*RITHMO_MCP_TOKEN/m,
    ],
    [endpoint({ whoami: () => status(401, {}, "<html>Sign in</html>") }), /^FAIL +connection .*gateway/m],
    [endpoint({ whoami: () => status(403, {}, "<html>Denied</html>") }), /^FAIL +connection .*gateway/m],
    [endpoint({ whoami: () => status(403) }), /^FAIL +scope .*mcp:read/m],
    [
      endpoint({ whoami: (request) => answer(request, { ...identity, scopes: [] }) }),
      /^FAIL +scope .*mcp:read/m,
    ],
    [
      endpoint({
        whoami: ({ id }) => rpcResult(id, toolError("Tool whoami not found")),
        pages: { undefined: PAGES[2] },
      }),
      /^FAIL +tools .*list whoami/m,
    ],
    [endpoint({ pages: { undefined: PAGES.undefined, 2: PAGES.undefined } }), /^FAIL +tools .*never ends/m],
  ];
  for (const [record, says] of setUps) {
    const { stdout, stderr } = exits(await doctor(record), 1);
    assert.match(stdout, says);
    assert.ok(!(stdout + stderr).includes(TOKEN));
  }
});

Deno.test("clocks that are over 30 seconds apart get a warning, and the run still passes", async () => {
  const cases = [[-150, /150 seconds behind/], [31, /31 seconds ahead/], [-31, /31 seconds behind/], [30], [
    -30,
  ]];
  for (const [seconds, says] of cases) {
    const whoami = (request) => {
      const reply = answer(request, identity);
      reply.headers.set("date", httpDate(Date.now() + seconds * 1000));
      return reply;
    };
    const { stdout } = exits((await onFakeClock(() => doctor(endpoint({ whoami })))).value, 0);
    const [warning] = stdout.match(/^warn +clock .*mirror and drain.*delays.*/m) ?? [];
    if (says) assert.match(warning, says);
    else assert.doesNotMatch(stdout, /clock/);
  }
});
