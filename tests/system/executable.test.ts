import assert from "node:assert/strict";
import { join } from "node:path";
import { compileCommand } from "../../tooling/build.ts";
import { run as runTool } from "../../tooling/shell.ts";
import { launcherCases } from "../support/launcher_cases.ts";
import { exits, officialClient, run, scratch } from "../support/process.ts";
import { sdkServer } from "../support/servers.ts";
import { EXECUTABLE } from "./built.ts";

const deno = Deno.env.get("COMPILE_WITH") ?? Deno.execPath();

Deno.test("the launcher, compiled", (t) =>
  launcherCases(t, async (folder) => {
    const output = `${folder}-executable`;
    await runTool(compileCommand({ deno, output }), { cwd: folder });
    return [output];
  }));

Deno.test("alone in a folder, with an empty PATH and HOME, it answers and serves the official client", async () => {
  using folder = scratch();
  using server = sdkServer({ hasSessions: true });
  const program = [join(folder.path, "decisionscope")];
  await Deno.copyFile(EXECUTABLE, program[0]);
  const env = { ...server.env, PATH: "", HOME: "" };
  assert.equal(exits(await run(["ask", "q"], { program, env, cwd: folder.path }), 0).stdout, "Yes: q\n");
  await using mcp = await officialClient([...program, "mcp"], env, { cwd: folder.path });
  assert.equal((await mcp.call("query_decision", { question: "r" })).structuredContent.answer, "Yes: r");
});
