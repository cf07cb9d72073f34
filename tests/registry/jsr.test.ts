/** Publishes to the JSR registry at JSR_URL, which must be on loopback, and uses the package from outside. */
import assert from "node:assert/strict";
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { isLoopback } from "../../lib/support/url.ts";
import { checkFileCommands } from "../../tooling/release/file_commands.ts";
import { emptyFolder, FROM_SOURCE, ROOT, run } from "../../tooling/shell.ts";
import { blocksUnder } from "../support/docs.ts";
import { bash, exits, officialClient, scratch } from "../support/process.ts";
import { sdkServer } from "../support/servers.ts";

const JSR_URL = Deno.env.get("JSR_URL") ?? "";
assert.ok(URL.canParse(JSR_URL) && isLoopback(new URL(JSR_URL)), "Set JSR_URL to a registry on loopback");

const PROGRAM = `
import { createClient, type QueryResult, verdictOf } from "jsr:${config.name}";
import { createTestRecord } from "jsr:${config.name}/testing";

const answerOf = (result: QueryResult): string | null => result.result === "found" ? result.answer : null;
const client = createClient();
console.log(answerOf(await client.queryDecision("q")));
await client.close();
const verdict = verdictOf(await createTestRecord().client().queryDecision("Zebra?"));
// @ts-expect-error: only a hold has a reason.
verdict.reason;
if (verdict.verdict === "hold") console.log(verdict.reason);
`;

const onLoopback = (text) => text.replace("app.rithmo.ai:443", "127.0.0.1");

/** An environment with Node and a shell, but no Deno. npm and Deno take their packages from the caches. */
async function withOnlyNode(home, denoPackage) {
  const bin = await emptyFolder(join(home, "bin"));
  for (const name of ["node", "npx", "sh", "bash"]) {
    await Deno.symlink((await run(["sh", "-c", `command -v ${name}`])).trim(), join(bin, name));
  }
  await run(["npx", "--yes", denoPackage, "--version"], { cwd: home });
  return {
    PATH: bin,
    HOME: home,
    JSR_URL,
    DENO_DIR: JSON.parse(await run(["deno", "info", "--json"])).denoDir,
    npm_config_cache: (await run(["npm", "config", "get", "cache"])).trim(),
    npm_config_offline: "true",
  };
}

Deno.test("the published package", async (t) => {
  using folder = scratch();
  using server = sdkServer();
  const outside = { cwd: folder.path, env: { ...server.env, DENO_INSTALL_ROOT: folder.path } };
  await run(["deno", "publish", "--token", "local", "--allow-dirty"], { cwd: ROOT });
  const [runIt, installIt] = blocksUnder("docs/install.md", "From JSR").map(onLoopback);

  await t.step("holds only what users need", async () => {
    const { manifest } = await (await fetch(`${JSR_URL}${config.name}/${config.version}_meta.json`)).json();
    const others = Object.keys(manifest).filter((path) => !/^\/lib\/(?!executable)/.test(path));
    assert.deepEqual(others.sort(), [
      "/CHANGELOG.md",
      "/LICENSE",
      "/README.md",
      "/cli.ts",
      "/deno.json",
      "/mcp.ts",
      "/mod.ts",
    ]);
  });

  await t.step("runs and installs as the manual says", async () => {
    assert.match(await run(["sh", "-ec", runIt], outside), /org_acme/);
    await run(["sh", "-ec", installIt], outside);
    assert.equal(await run([join(folder.path, "bin/decisionscope"), "ask", "q"], outside), "Yes: q\n");
  });

  await t.step("once installed, pins, verifies, mirrors and lists in another folder", async () => {
    using elsewhere = scratch();
    await checkFileCommands([join(folder.path, "bin/decisionscope")], elsewhere.path);
  });

  await t.step("with only Node, in a Node project", async (t) => {
    using home = scratch();
    using project = scratch();
    const cwd = project.path;
    // Deno would look for the program's packages in this project, and add a lock file to it.
    await Deno.writeTextFile(join(cwd, "package.json"), '{ "dependencies": { "zod": "3" } }');
    const [commandLine] = blocksUnder("docs/install.md", "With only Node").map(onLoopback);
    const [hostConfig] = blocksUnder("docs/mcp.md", "With only Node").map(onLoopback);
    const env = { ...await withOnlyNode(home.path, commandLine.match(/deno@\S+/)[0]), ...server.env };

    await t.step("the manual's command line runs, and passes on its exit code", async () => {
      const runWith = (args) => bash(commandLine.replace("whoami", args), { cwd, env });
      assert.match(exits(await runWith("whoami"), 0).stdout, /org_acme/);
      exits(await runWith("pin q --file decisions.lock"), 0);
      assert.match(exits(await runWith("verify decisions.lock"), 0).stdout, /stands/);
      exits(await runWith("--demo verify decisions.lock"), 3);
    });

    await t.step("the manual's host configuration serves MCP", async () => {
      const entry = JSON.parse(hostConfig).mcpServers.decisionscope;
      assert.deepEqual(Object.keys(entry.env).sort(), Object.keys(server.env).sort());
      await using mcp = await officialClient([entry.command, ...entry.args], env, { cwd });
      assert.equal((await mcp.call("query_decision", { question: "q" })).structuredContent.answer, "Yes: q");
    });

    const names = [...Deno.readDirSync(cwd)].map(({ name }) => name);
    assert.deepEqual(names.sort(), ["decisions.lock", "package.json"]);
  });

  await t.step("serves MCP", async () => {
    const command = [...FROM_SOURCE.slice(0, -1), "--no-config", `jsr:${config.name}/mcp`];
    await using mcp = await officialClient(command, { ...server.env, JSR_URL });
    assert.equal((await mcp.call("query_decision", { question: "q" })).structuredContent.answer, "Yes: q");
  });

  await t.step("is imported by a program that type-checks", async () => {
    await Deno.writeTextFile(join(folder.path, "main.ts"), PROGRAM);
    assert.equal(
      await run([...FROM_SOURCE.slice(0, -1), "--check=all", "main.ts"], outside),
      "Yes: q\nno_record\n",
    );
  });
});
