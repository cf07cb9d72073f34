/** Publishes to the JSR registry at JSR_URL, which must be on loopback, and uses the package from outside. */
import assert from "node:assert/strict";
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { isLoopback } from "../../lib/support/url.ts";
import { checkFileCommands } from "../../scripts/release/file_commands.ts";
import { FROM_SOURCE, ROOT, run } from "../../scripts/shell.ts";
import { blocksUnder } from "../support/docs.ts";
import { officialClient, scratch } from "../support/process.ts";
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

Deno.test("the published package", async (t) => {
  using folder = scratch();
  using server = sdkServer();
  const outside = { cwd: folder.path, env: { ...server.env, DENO_INSTALL_ROOT: folder.path } };
  await run(["deno", "publish", "--token", "local", "--allow-dirty"], { cwd: ROOT });
  const [installIt] = blocksUnder("docs/install.md", "With Deno");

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

  await t.step("installs as the manual says", async () => {
    const script = installIt.replace("app.rithmo.ai:443", "127.0.0.1")
      .replace("--config deno.json cli.ts", `jsr:${config.name}/cli`);
    await run(["sh", "-ec", script], outside);
    assert.equal(await run([join(folder.path, "bin/decisionscope"), "ask", "q"], outside), "Yes: q\n");
  });

  await t.step("once installed, pins, verifies, mirrors and lists in another folder", async () => {
    using elsewhere = scratch();
    await checkFileCommands([join(folder.path, "bin/decisionscope")], elsewhere.path);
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
