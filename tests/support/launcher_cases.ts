/** What must hold of the launcher, however it is run. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { exits, fails, run, scratch, spawn } from "./process.ts";
import { TOKEN, toLines } from "./samples.ts";
import { listen, sdkServer } from "./servers.ts";

/** `build` bundles a worker into a folder, and returns the command that runs it. */
export async function launcherCases(t, build) {
  using folder = scratch();
  const [real, probe] = ["real", "probe"].map((name) => join(folder.path, name));
  await probeCases(t, {
    program: await build(probe, "tooling/probe/worker.js"),
    file: join(probe, "worker.js"),
  });
  await programCases(t, await build(real));
}

async function probeCases(t, { program, file }) {
  await t.step("the worker reaches the configured endpoint, and nothing else", async () => {
    const hits = [];
    using configured = listen(() => new Response(`${hits.push("configured")}`));
    using other = listen(() => new Response(`${hits.push("other")}`));
    const reach = async (env) =>
      JSON.parse(exits(await run(["reach", configured.url, other.url, file], { program, env }), 0).stdout);
    const denied = Object.fromEntries(
      ["other", "read", "write", "subprocess", "thirdVariable", "askedAgain"].map((name) => [name, "denied"]),
    );
    assert.deepEqual(await reach(configured.env), { ...denied, configured: "allowed", token: "allowed" });
    for (const RITHMO_MCP_URL of [" ", configured.url.replace("//", "//me@")]) {
      assert.deepEqual(await reach({ RITHMO_MCP_URL }), {
        ...denied,
        configured: "denied",
        token: "allowed",
      });
    }
    assert.deepEqual(hits, ["configured"]);
  });

  await t.step("a posted exit code passes through", async () => {
    for (const code of [0, 1, 2, 3]) {
      assert.equal(exits(await run(["post", `${code}`], { program }), code).stderr, "");
    }
  });

  await t.step("a worker that crashes or ends without a code gives 1, and shows no token", async () => {
    for (
      const args of [["throw"], ["reject"], ["exit"], ["close"], ["post", "null"], ["post", "256"], [
        "post",
        `"0"`,
      ]]
    ) {
      const { stderr } = fails(
        await run(args, { program, env: { RITHMO_MCP_TOKEN: TOKEN } }),
        1,
        /stopped unexpectedly/,
      );
      assert.ok(!stderr.includes(TOKEN), stderr);
    }
    assert.match(exits(await run(["fail to load"], { program }), 1).stderr, /stopped unexpectedly/);
  });
}

async function programCases(t, program) {
  await t.step("the program's own exit codes pass through", async () => {
    const runs = [["--demo", "whoami"], ["whoami"], ["nonsense"], ["--demo", "ask", "Zebra?"]];
    for (const [code, args] of runs.entries()) exits(await run(args, { program }), code);
  });

  await t.step("nothing is left running after the end of input, or after SIGTERM", async () => {
    using server = sdkServer({ hasSessions: true });
    for (const isKilled of [false, true]) {
      const child = spawn(["mcp"], { program, env: server.env });
      const [stdin, stdout] = [child.stdin.getWriter(), child.stdout.getReader()];
      await stdin.write(
        new TextEncoder().encode(
          toLines([{ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "whoami" } }]),
        ),
      );
      assert.match(new TextDecoder().decode((await stdout.read()).value), /org_acme/);
      await (isKilled ? child.kill("SIGTERM") : stdin.close());
      assert.equal((await child.status).success, !isKilled);
      // Anything that had lived on would hold the pipe open.
      assert.ok((await stdout.read()).done);
      if (!isKilled) assert.equal(server.sessions.size, 0);
    }
  });
}
