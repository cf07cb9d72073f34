import assert from "node:assert/strict";
import { join } from "node:path";
import { bundle, compile, compilerAt } from "../../scripts/build.ts";
import { launcherCases } from "../support/launcher_cases.ts";
import { exits, officialClient, run, scratch } from "../support/process.ts";
import { sdkServer } from "../support/servers.ts";
import { EXECUTABLE } from "./built.ts";

const compiler = await compilerAt(Deno.env.get("COMPILE_WITH") ?? Deno.execPath());

Deno.test("the launcher, compiled", (t) =>
  launcherCases(t, async (folder, worker) => {
    const output = `${folder}-executable`;
    await bundle(folder, { ...compiler, worker });
    await compile(folder, { ...compiler, output });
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
