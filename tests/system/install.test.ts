import assert from "node:assert/strict";
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { checkFileCommands } from "../../scripts/release/file_commands.ts";
import { emptyFolder, ROOT, run } from "../../scripts/shell.ts";
import { blocksUnder } from "../support/docs.ts";
import { scratch } from "../support/process.ts";
import { pinOf, toLines } from "../support/samples.ts";
import { sdkServer } from "../support/servers.ts";

const [FROM_A_CLONE] = blocksUnder("docs/install.md", "With Deno");

Deno.test("installed with Deno from a clone, as the manual says", async (t) => {
  using folder = scratch();
  using server = sdkServer();
  const clone = join(folder.path, "clone");
  await run(["git", "clone", "--quiet", ROOT, clone]);
  const script = FROM_A_CLONE.replace("app.rithmo.ai:443", "127.0.0.1");
  await run(["sh", "-ec", script], { cwd: clone, env: { DENO_INSTALL_ROOT: folder.path } });
  const program = join(folder.path, "bin/decisionscope");
  const cwd = await emptyFolder(join(folder.path, "elsewhere"));
  const printed = (args, env = {}) => run([program, ...args], { cwd, env: { ...server.env, ...env } });

  await t.step("it asks, pins, verifies, mirrors and lists in another folder", async () => {
    assert.equal(await printed(["ask", "q"]), "Yes: q\n");
    await checkFileCommands([program], cwd);
  });

  await t.step(
    "it finds the pins from a subfolder, but writes only in the folder that it runs in",
    async () => {
      const inService = (...args) => run([program, ...args], { cwd: join(cwd, "web shop"), env: server.env });
      await printed(["pin", "q", "--file", "web shop/decisions.lock.new"]);
      await Deno.rename(join(cwd, "web shop/decisions.lock.new"), join(cwd, "web shop/decisions.lock"));
      assert.match(await inService("verify", "."), /1 pin checked/);
      await assert.rejects(
        inService("pin", "q", "--file", join(clone, "decisions.lock")),
        /--allow-write=\S+\/clone/,
      );
    },
  );

  await t.step("a --require hook stops it, and an empty NODE_OPTIONS is the remedy", async () => {
    const hook = join(cwd, "hook.cjs");
    await Deno.writeTextFile(hook, "process.env.HOME;");
    const env = { ...server.env, NODE_OPTIONS: `--require ${hook}` };
    await assert.rejects(printed(["ask", "q"], env), /NotCapable: Requires (env|read) access/);
    assert.equal(await run(["sh", "-c", 'NODE_OPTIONS= "$0" ask q', program], { cwd, env }), "Yes: q\n");
  });
});

const ON_NODE = `
import assert from "node:assert/strict";
import { createClient, DecisionscopeError, drain, list, pin, verdictOf, verify } from "${config.name}";
import { createTestRecord } from "${config.name}/testing";

const client = createClient();
const answers = await Promise.all(Array.from({ length: 20 }, () => client.queryDecision("q")));
assert.equal(verdictOf(answers[19]).answer, "Yes: q");
const many = await Promise.all(Array.from({ length: 128 }, (_, index) => pin(client, "q" + index)));
const checks = await verify(client, many, { concurrency: 64, signal: new AbortController().signal });
assert.equal(checks.filter(({ state }) => state === "stands").length, 128);
await assert.rejects(client.queryDecision("throw"), DecisionscopeError);
await client.close();

const record = createTestRecord();
const pins = [await pin(record.client(), "dark mode")];
record.drop("dark mode");
assert.equal((await verify(record.client(), pins))[0].state, "hold");
for await (const page of drain(record.client(), { since: "0_" })) assert.equal(page.changes.at(-1).status, "dropped");
const [latest] = await list(record.client(), { search: "dark mode" });
assert.equal(latest.status, "dropped");
record.injectFault("stall");
await assert.rejects(record.client({ timeoutMs: 50 }).whoami(), { code: "timeout" });
console.log("passed on", process.version);
`;

Deno.test("the tarball installs with npm, and the library runs on Node", async () => {
  using folder = scratch();
  using server = sdkServer({ hasSessions: true });
  const cwd = folder.path;
  await Deno.writeTextFile(join(cwd, "package.json"), "{}");
  await run(["sh", "-ec", blocksUnder("docs/install.md", "As a library")[0]], { cwd, env: { CLONE: ROOT } });
  await Deno.writeTextFile(join(cwd, "main.mjs"), ON_NODE);
  // With stderr, so that a warning counts as a failure.
  assert.match(
    await run(["sh", "-c", "node main.mjs 2>&1"], { cwd, env: server.env }),
    /^passed on v\d+[\d.]*\n$/,
  );
  assert.equal(server.sessions.size, 0);

  await Deno.writeTextFile(join(cwd, "example.mjs"), blocksUnder("docs/library.md", "The library")[0]);
  await Deno.writeTextFile(join(cwd, "decisions.lock"), toLines([pinOf("q", "Yes: q")]));
  const onDeno = ["deno", "run", "-NER", "--config", join(ROOT, "deno.json")];
  for (const runtime of [["node"], onDeno]) {
    assert.equal(await run([...runtime, "example.mjs"], { cwd, env: server.env }), "Every pin stands\n");
  }

  for (const name of ["cli.js", "mcp.js"]) {
    const path = join(cwd, "node_modules", config.name, name);
    await Deno.symlink(path, join(cwd, name));
    for (const entry of [path, join(cwd, name)]) {
      await assert.rejects(
        run(["node", entry, "verify", "nothing.lock"]),
        /exited 2\n[^]*@decisionscope\/cli/,
      );
    }
  }
});
