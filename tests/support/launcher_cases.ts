/** What must hold of the launcher, however it is run. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { checkConfinement, PROBE_WORKER, probeOf } from "../../scripts/probe/confinement.ts";
import { isWindows } from "./folder.ts";
import { exits, fails, run, scratch, spawn, textOf } from "./process.ts";
import { pinOf, TOKEN, toLines } from "./samples.ts";
import { refusingProxy, sdkServer } from "./servers.ts";

const WHOAMI_CALL = new TextEncoder().encode(
  toLines([{ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "whoami" } }]),
);

/** `build` bundles a worker into a folder, and returns the command that runs it. */
export async function launcherCases(t, build) {
  using folder = scratch();
  const [real, probe] = ["real", "probe"].map((name) => join(folder.path, name));
  await probeCases(t, await build(probe, PROBE_WORKER));
  await programCases(t, await build(real));
}

async function probeCases(t, program) {
  using folder = scratch();
  const probe = probeOf(program, folder.path);
  await t.step(
    "the worker reaches the endpoint and the named files, and nothing else",
    () => checkConfinement(probe),
  );

  await t.step("a posted exit code passes through", async () => {
    for (const code of [0, 1, 2, 3, 130, 143]) {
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

  await t.step("for hook, every end but 0 is a 2 with text", async () => {
    exits(await run(["hook", "post", "0"], { program }), 0);
    for (
      const args of [["post", "1"], ["post", "3"], ["post", "143"], ["throw"], ["close"], ["fail to load"]]
    ) {
      const printed = await run(["--timeout", "5", "--demo", "hook", ...args], { program });
      assert.match(exits(printed, 2).stderr, /Error: .*stopped/);
    }
    exits(await run(["ask", "hook", "post", "3"], { program }), 3);
    for (const signal of isWindows ? [] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"]) {
      const child = spawn(["hook", "wait"], { program });
      await child.stdin.close();
      await child.stdout.getReader().read();
      child.kill(signal);
      assert.match(await textOf(child.stderr), new RegExp(`stopped by ${signal}`));
      assert.equal((await child.status).code, 2);
    }
  });
}

async function programCases(t, program) {
  await t.step("the program's own exit codes pass through", async () => {
    const runs = [["--demo", "whoami"], ["whoami"], ["nonsense"], ["--demo", "ask", "Zebra?"]];
    for (const [code, args] of runs.entries()) exits(await run(args, { program }), code);
  });

  await t.step("a hook blocks before a tool, and never after one", async () => {
    for (const [hook_event_name, code] of [["PreToolUse", 2], ["PostToolUse", 0]]) {
      const event = { hook_event_name, tool_name: "Bash", tool_input: { command: "rm decisions.lock" } };
      for (const flags of [[], ["--no-such-flag"]]) {
        exits(await run(["hook", ...flags], { program, stdin: JSON.stringify(event) }), code);
      }
    }
  });

  await t.step("nothing is left running after the end of input, or after SIGTERM", async () => {
    using server = sdkServer({ hasSessions: true });
    for (const isKilled of isWindows ? [false] : [false, true]) {
      const child = spawn(["mcp"], { program, env: server.env });
      const [stdin, stdout] = [child.stdin.getWriter(), child.stdout.getReader()];
      await stdin.write(WHOAMI_CALL);
      assert.match(new TextDecoder().decode((await stdout.read()).value), /org_acme/);
      await (isKilled ? child.kill("SIGTERM") : stdin.close());
      assert.equal((await child.status).code, isKilled ? 143 : 0);
      // Anything that had lived on would hold the pipe open.
      assert.ok((await stdout.read()).done);
      assert.equal(server.sessions.size, 0);
    }
  });

  await t.step({
    name: "only what keeps polling outlives a hangup",
    ignore: isWindows,
    fn: () => signalCases(program),
  });
}

export async function signalCases(program) {
  using folder = scratch();
  const cases = [
    [["watch", "--since", "0_"], ["SIGHUP", "SIGTERM"], 143],
    [["mirror", "log", "--follow"], ["SIGHUP", "SIGINT"], 130],
    [["mcp"], ["SIGHUP"], 129],
    [["watch", "--since", "0_"], ["SIGKILL"], 137],
  ];
  for (const [args, signals, code] of cases) {
    const child = spawn(["--demo", ...args], { program, cwd: folder.path });
    const stdin = child.stdin.getWriter();
    await stdin.write(WHOAMI_CALL);
    // The demo's notice shows that the command has started.
    await child.stderr.getReader().read();
    for (const signal of signals) child.kill(signal);
    assert.equal((await child.status).code, code, `${args} after ${signals}`);
    // Anything that had lived on would hold the pipe open.
    await textOf(child.stdout);
    await stdin.close().catch(() => {});
  }
}

/** The executable that Deno 1.41 compiles checks no permission for a proxy. */
export async function socksProxyCase(program) {
  using proxy = await refusingProxy("");
  const env = { ...proxy.env, ALL_PROXY: "socks5://me:secret@127.0.0.2:1080" };
  const { stdout } = exits(
    await run(["verify", "--json"], { program, env, stdin: toLines([pinOf("q")]) }),
    1,
  );
  const { code, retryable, message, hint } = JSON.parse(stdout).error;
  assert.deepEqual([code, retryable], ["permission_denied", false]);
  assert.match(`${message}\n${hint}`, /proxy 127\.0\.0\.2:1080.*\n.*Unset ALL_PROXY/);
  assert.doesNotMatch(stdout, /--allow-net|secret/);
}
