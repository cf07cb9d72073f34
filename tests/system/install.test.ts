import assert from "node:assert/strict";
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { ROOT, run } from "../../tooling/shell.ts";
import { blocksUnder, page } from "../support/docs.ts";
import { scratch } from "../support/process.ts";
import { sdkServer } from "../support/servers.ts";

Deno.test("it installs from a clone, as the manual says", async () => {
  assert.ok(page("README.md").includes(blocksUnder("docs/install.md", "From a clone")[0]));
  using folder = scratch();
  using server = sdkServer();
  const clone = join(folder.path, "clone");
  await run(["git", "clone", "--quiet", ROOT, clone]);
  const script = blocksUnder("docs/install.md", "From a clone")[0].replace("app.rithmo.ai:443", "127.0.0.1");
  await run(["sh", "-ec", script], { cwd: clone, env: { DENO_INSTALL_ROOT: folder.path } });
  assert.equal(
    await run([join(folder.path, "bin/decisionscope"), "ask", "q"], { cwd: folder.path, env: server.env }),
    "Yes: q\n",
  );
});

const ON_NODE = `
import assert from "node:assert/strict";
import { createClient, DecisionscopeError, drain, pin, verdictOf, verify } from "${config.name}";
import { createTestRecord } from "${config.name}/testing";

const client = createClient();
const answers = await Promise.all(Array.from({ length: 20 }, () => client.queryDecision("q")));
assert.equal(verdictOf(answers[19]).answer, "Yes: q");
await assert.rejects(client.queryDecision("throw"), DecisionscopeError);
await client.close();

const record = createTestRecord();
const pins = [await pin(record.client(), "dark mode")];
record.drop("dark mode");
assert.equal((await verify(record.client(), pins))[0].state, "hold");
for await (const page of drain(record.client(), { since: "0_" })) assert.equal(page.changes.at(-1).status, "dropped");
record.injectFault("stall");
await assert.rejects(record.client({ timeoutMs: 50 }).whoami(), { code: "timeout" });
console.log("passed on", process.version);
`;

Deno.test("the tarball installs with npm, and the library runs on Node", async () => {
  using folder = scratch();
  using server = sdkServer({ hasSessions: true });
  const cwd = folder.path;
  await run(["deno", "pack", "--allow-dirty", "--output", join(cwd, "decisionscope.tgz")], { cwd: ROOT });
  await Deno.writeTextFile(join(cwd, "package.json"), "{}");
  await run(["npm", "install", "./decisionscope.tgz"], { cwd });
  await Deno.writeTextFile(join(cwd, "main.mjs"), ON_NODE);
  // With stderr, so that a warning counts as a failure.
  assert.match(
    await run(["sh", "-c", "node main.mjs 2>&1"], { cwd, env: server.env }),
    /^passed on v\d+[\d.]*\n$/,
  );
  assert.equal(server.sessions.size, 0);
});
