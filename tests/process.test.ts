/** The command line as a real process, under the narrow permissions. */
import assert from "node:assert/strict";
import { createTestRecord } from "../lib/testing/mod.ts";
import { FROM_SOURCE, FROM_SOURCE_WITH_FILES } from "../scripts/shell.ts";
import { signalCases, socksProxyCase } from "./support/launcher_cases.ts";
import { bash, exits, fails, run, scratch, spawn, textOf } from "./support/process.ts";
import { identity, pinOf, TOKEN, toLines } from "./support/samples.ts";
import { listen, refusingProxy, sdkServer, serveRecord } from "./support/servers.ts";

const linuxOnly = { ignore: Deno.build.os !== "linux" };

Deno.test("it answers from an SDK server with a session, and ends that session", async () => {
  using server = sdkServer({ hasSessions: true });
  const { env } = server;
  assert.equal(JSON.parse(exits(await run(["query_decision", "q"], { env }), 0).stdout).answer, "Yes: q");
  assert.equal(exits(await run(["ask", "q"], { env }), 0).stdout, "Yes: q\n");
  fails(await run(["ask", "throw"], { env }), 1, /database connection lost/);
  assert.equal(server.sessions.size, 0);
});

Deno.test("a missing permission gets the flag to add", async () => {
  const offline = FROM_SOURCE.map((flag) => flag.replace(/^--allow-net.*/, "--deny-net"));
  assert.ok(offline.includes("--deny-net"), "no packet may leave for the hosted address");
  fails(
    await run(["whoami"], { program: offline, env: { RITHMO_MCP_TOKEN: TOKEN } }),
    1,
    /--allow-net=app\.rithmo\.ai:443/,
  );
  using server = sdkServer();
  const byName = { ...server.env, RITHMO_MCP_URL: server.url.replace("127.0.0.1", "localhost") };
  fails(await run(["whoami"], { env: byName }), 1, new RegExp(`--allow-net=localhost:${server.port}`));
  const allowed = FROM_SOURCE.map((flag) => flag.replace("127.0.0.1", `localhost:${server.port}`));
  exits(await run(["whoami"], { env: byName, program: allowed }), 0);
  const program = FROM_SOURCE.filter((flag) => !flag.startsWith("--allow-"));
  fails(await run(["whoami"], { program }), 1, /--allow-env=RITHMO_MCP_TOKEN,RITHMO_MCP_URL/);
  assert.match(exits(await run(["whoami", "--demo"], { program }), 0).stdout, /org_demo/);
});

Deno.test("a blank address is not the hosted one, and no token is not the demo", async () => {
  fails(
    await run(["whoami"], { env: { RITHMO_MCP_TOKEN: TOKEN, RITHMO_MCP_URL: " " } }),
    1,
    /RITHMO_MCP_URL is blank/,
  );
  fails(await run(["whoami"]), 1, /RITHMO_MCP_TOKEN is not set/);
});

Deno.test("a loopback call does not go through HTTP_PROXY", async () => {
  let proxied = 0;
  using proxy = listen(() => new Response(`${++proxied}`, { status: 502 }));
  using server = sdkServer();
  const via = `http://127.0.0.1:${proxy.port}`;
  const { stdout } = exits(
    await run(["whoami"], { env: { ...server.env, HTTP_PROXY: via, ALL_PROXY: via } }),
    0,
  );
  assert.deepEqual([JSON.parse(stdout), proxied], [identity, 0]);
});

Deno.test("a proxy's refusal names HTTPS_PROXY, and a refused login is not tried again", async () => {
  const refusals = [
    ["HTTP/1.1 407 Proxy Authentication Required\r\n\r\n", 1, /HTTP 407.*\n.*password in HTTPS_PROXY/],
    ["HTTP/1.1 502 Bad Gateway\r\n\r\n", 2, /The proxy did not open.*\n.*HTTPS_PROXY/],
    ["", 2, /The proxy did not open.*\n.*HTTPS_PROXY/],
  ];
  for (const [reply, attempts, says] of refusals) {
    using proxy = await refusingProxy(reply);
    const { stderr } = fails(await run(["whoami", "--retries=1"], { env: proxy.env }), 1, says);
    assert.doesNotMatch(stderr, /secret|RITHMO_MCP_URL/);
    assert.equal(proxy.requests.length, attempts);
  }
});

Deno.test("a SOCKS proxy that Deno may not reach is no outage", () => socksProxyCase(FROM_SOURCE));

Deno.test("a closed pipe is quiet, and keeps the exit code", async () => {
  using server = serveRecord(createTestRecord());
  const stale = toLines([{ pin: 1, query: { question: "dark mode" }, answer: "Old.", conditions: null }]);
  for (
    const [args, code, stdin] of [[["whoami"], 0], [["ask", "Zebra?", "--json"], 3], [["verify"], 3, stale]]
  ) {
    const child = spawn(args, { env: server.env });
    await child.stdout.cancel();
    await new Blob([stdin ?? ""]).stream().pipeTo(child.stdin);
    assert.doesNotMatch(await textOf(child.stderr), /Error|pipe/);
    assert.equal((await child.status).code, code);
  }
});

Deno.test("a full disk is a failure", linuxOnly, async () => {
  for (const args of ["whoami", "pin 'dark mode'", "drain --since 0_", "--help"]) {
    fails(await bash(`"$@" --demo ${args} > /dev/full`), 1, /Cannot write to stdout.*No space/);
  }
});

Deno.test(
  "adding to a log without --resume is refused, and leaves the log as it was",
  linuxOnly,
  async () => {
    using folder = scratch();
    const cwd = folder.path;
    exits(await bash(`"$@" --demo drain --since 0_ > log && cp log before`, { cwd }), 0);
    for (const args of ["drain", "watch --since 0_"]) {
      fails(
        await bash(`"$@" --demo ${args} < log >> log`, { cwd }),
        2,
        /--resume/,
      );
    }
    for (const args of ["drain", "watch"]) {
      fails(await bash(`"$@" --demo ${args} >> log`, { cwd }), 2, /--since now/);
    }
    exits(await bash(`cp log copy && "$@" --demo drain --since now >> copy`, { cwd }), 0);
    exits(await bash(`"$@" --demo drain --resume < log >> log && cmp log before`, { cwd }), 0);
  },
);

Deno.test("stdin that cannot be read is a failure", linuxOnly, async () => {
  fails(await bash(`"$@" --demo verify < /`), 1, /Cannot read stdin/);
});

Deno.test("only what keeps polling outlives a hangup", linuxOnly, () => signalCases(FROM_SOURCE_WITH_FILES));

Deno.test("a JUnit report is written even if the job is cancelled", linuxOnly, async () => {
  const asked = Promise.withResolvers();
  using server = listen(() => new Promise(asked.resolve));
  const child = spawn(["verify", "--format=junit"], { env: server.env });
  await new Blob([toLines([pinOf("q")])]).stream().pipeTo(child.stdin);
  const respond = await asked.promise;
  child.kill("SIGTERM");
  const [stdout] = await Promise.all([child.stdout, child.stderr].map(textOf));
  respond(new Response());
  assert.match(stdout, /errors="1"[^]*cancelled/);
  assert.equal((await child.status).code, 143);
});

Deno.test("importing an entry point does nothing", async () => {
  const imports = ["cli.ts", "mcp.ts"].map((name) => `import "${import.meta.resolve(`../${name}`)}";`);
  const program = [Deno.execPath(), "eval", `${imports.join("")} console.log(typeof caches);`];
  assert.deepEqual(await run([], { program }), { code: 0, stdout: "object\n", stderr: "" });
});

Deno.test("the demo tells the whole story", async () => {
  const program = [Deno.execPath(), "task", "--quiet", "demo"];
  const { stdout } = exits(await run([], { program }), 0);
  assert.deepEqual(stdout.match(/(?<=^exit code )\d/gm), ["0", "3", "0", "0", "3", "2", "0"]);
  assert.match(stdout, /✓ stands[^]*✗ changed[^]*Do not ship[^]*SUPERSEDED/);
});
