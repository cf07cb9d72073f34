import assert from "node:assert/strict";
import { join } from "node:path";
import { MCPB } from "../../tooling/release/mcpb.ts";
import { builtName } from "../../tooling/release/targets.ts";
import { ROOT, run } from "../../tooling/shell.ts";
import { blocksUnder } from "../support/docs.ts";
import { officialClient, scratch } from "../support/process.ts";
import { sdkServer } from "../support/servers.ts";
import { EXECUTABLE } from "./built.ts";

const HERE = Deno.build.target;
const WINDOWS = "x86_64-pc-windows-msvc";

Deno.test("a release's files", async (t) => {
  using dist = scratch();
  const release = join(dist.path, "release");
  const pack = () =>
    run([
      "deno",
      "task",
      "package",
      "--dist",
      dist.path,
      "--repository",
      "https://github.com/OWNER/NAME",
      "--target",
      HERE,
      "--target",
      WINDOWS,
    ], { cwd: ROOT });
  await assert.rejects(pack(), /Run deno task compile --target/);
  await Deno.copyFile(EXECUTABLE, join(dist.path, builtName(HERE)));
  await Deno.writeTextFile(join(dist.path, builtName(WINDOWS)), "Only its packing is tested.");
  await pack();

  await t.step("SHA256SUMS covers them all, and server.json has the bundles' sums", async () => {
    assert.equal(
      (await run(["sha256sum", "--check", "SHA256SUMS"], { cwd: release })).match(/: OK/g).length,
      5,
    );
    const { packages } = JSON.parse(await Deno.readTextFile(join(release, "server.json")));
    const sums = packages.map(({ fileSha256, identifier }) =>
      `${fileSha256}  ${identifier.split("/").at(-1)}\n`
    ).join("");
    assert.equal(await run(["sh", "-c", "sha256sum *.mcpb"], { cwd: release }), sums);
    assert.equal(
      await run(["unzip", "-Z1", `decisionscope-${WINDOWS}.zip`], { cwd: release }),
      "decisionscope.exe\nLICENSE\n",
    );
  });

  await t.step("the archive passes the smoke test, and installs as the manual says", async () => {
    assert.match(
      await run(["deno", "run", "-A", "scripts/release/smoke.ts", release, HERE], { cwd: ROOT }),
      /passed/,
    );
    const script = blocksUnder("docs/install.md", "One executable")[0].replaceAll(
      "x86_64-unknown-linux-gnu",
      HERE,
    );
    await run(["sh", "-ec", script], { cwd: release, env: { HOME: dist.path } });
    assert.match(await run([join(dist.path, ".local/bin/decisionscope"), "--demo", "whoami"]), /org_demo/);
  });

  await t.step("the MCPB bundle unpacks, validates, and starts as its manifest says", async () => {
    const unpacked = join(dist.path, "unpacked");
    await run([...MCPB, "unpack", join(release, `decisionscope-${HERE}.mcpb`), unpacked]);
    await run([...MCPB, "validate", join(unpacked, "manifest.json")]);
    using server = sdkServer();
    const filledIn = (await Deno.readTextFile(join(unpacked, "manifest.json")))
      .replace("${__dirname}", unpacked).replace("${user_config.token}", server.token).replace(
        "${user_config.url}",
        server.url,
      );
    const { command, args, env } = JSON.parse(filledIn).server.mcp_config;
    assert.deepEqual(env, server.env);
    await using mcp = await officialClient([command, ...args], env);
    assert.equal((await mcp.call("query_decision", { question: "q" })).structuredContent.answer, "Yes: q");
  });
});
