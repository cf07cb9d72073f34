import assert from "node:assert/strict";
import { join } from "node:path";
import { compileCommand } from "../../tooling/build.ts";
import { ROOT, run as runTool } from "../../tooling/shell.ts";
import { page } from "../support/docs.ts";
import { launcherCases } from "../support/launcher_cases.ts";
import { bash, exits, officialClient, run, scratch } from "../support/process.ts";
import { toLines } from "../support/samples.ts";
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

Deno.test("the Dockerfile's steps, played in a folder, build a program that serves MCP or takes arguments", async () => {
  using folder = scratch();
  const dockerfile = page("Dockerfile");
  const instruction = (name) => dockerfile.match(new RegExp(`^${name} (.*)`, "m"))[1];
  for (const [, sources] of dockerfile.matchAll(/^COPY (?!--from)(.*) \S+$/gm)) {
    for (const source of sources.split(" ")) {
      assert.ok(page(".dockerignore").includes(`!${source}\n`), `.dockerignore hides ${source}`);
      await runTool(["cp", "-r", join(ROOT, source), folder.path]);
    }
  }
  await runTool([...instruction("RUN").split(" "), "--deno", deno], { cwd: folder.path });

  const [, built, installed] = instruction("COPY --from=build").match(/(\S+) (\S+)/);
  assert.deepEqual(JSON.parse(instruction("ENTRYPOINT")), [installed]);
  assert.doesNotMatch(instruction("USER"), /^(0|root)\b/);
  const program = [built.replace(instruction("WORKDIR"), folder.path)];
  const stdin = toLines([{ jsonrpc: "2.0", id: 1, method: "tools/list" }]);
  assert.match(
    exits(await run(JSON.parse(instruction("CMD")), { program, stdin }), 0).stdout,
    /query_decision/,
  );
  assert.match(exits(await bash(`"$@" --demo whoami`, { program }), 0).stdout, /org_demo/);
});
