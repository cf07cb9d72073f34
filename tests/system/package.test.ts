import assert from "node:assert/strict";
import { join } from "node:path";
import { HOSTED_URL } from "../../lib/settings/names.ts";
import { MCPB, MCPB_PACKAGE } from "../../scripts/release/mcpb.ts";
import { NOTICES_FILE } from "../../scripts/release/notices.ts";
import { archiveName, builtName, NPM_TARBALL } from "../../scripts/release/targets.ts";
import { ROOT, run } from "../../scripts/shell.ts";
import { blocksUnder } from "../support/docs.ts";
import { officialClient, scratch } from "../support/process.ts";
import { sdkServer } from "../support/servers.ts";
import { DIST, EXECUTABLE } from "./built.ts";

const HERE = Deno.build.target;
const WINDOWS = "x86_64-pc-windows-msvc";
const POLICY = "https://record.example/privacy";

/** What the MCPB library, which hosts use, makes of a bundle and the settings that its user saved. */
async function askLibrary(prefix, options) {
  const script = `
    import { getMcpConfigForManifest, hasRequiredConfigMissing } from "@anthropic-ai/mcpb";
    const options = { systemDirs: {}, pathSeparator: "/", ...JSON.parse(process.argv[1]) };
    const config = await getMcpConfigForManifest(options);
    console.log(JSON.stringify({ isMissing: hasRequiredConfigMissing(options), config }));`;
  const node = ["node", "--input-type=module", "--eval", script, JSON.stringify(options)];
  return JSON.parse(await run(node, { cwd: prefix }));
}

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
      "--privacy-policy",
      POLICY,
      "--target",
      HERE,
      "--target",
      WINDOWS,
    ], { cwd: ROOT });
  await assert.rejects(pack(), /Run deno task compile --target/);
  await Deno.copyFile(EXECUTABLE, join(dist.path, builtName(HERE)));
  await Deno.writeTextFile(join(dist.path, builtName(WINDOWS)), "Only its packing is tested.");
  await Deno.copyFile(join(DIST, NOTICES_FILE), join(dist.path, NOTICES_FILE));
  await pack();
  const entry = JSON.parse(await Deno.readTextFile(join(release, "server.json")));

  await t.step("the npm package has what provenance and the MCP registry check", async () => {
    const { name, version, mcpName, repository } = JSON.parse(
      await run(["tar", "-xOf", join(release, NPM_TARBALL), "package/package.json"]),
    );
    assert.deepEqual(
      [name, version, mcpName, repository.url],
      [
        entry.packages[0].identifier,
        entry.packages[0].version,
        entry.name,
        "git+https://github.com/OWNER/NAME.git",
      ],
    );
  });

  await t.step("SHA256SUMS covers them all, and server.json has the bundles' sums", async () => {
    assert.equal(
      (await run(["sha256sum", "--check", "SHA256SUMS"], { cwd: release })).match(/: OK/g).length,
      6,
    );
    const { packages: [, ...bundles] } = entry;
    const sums = bundles.map(({ fileSha256, identifier }) =>
      `${fileSha256}  ${identifier.split("/").at(-1)}\n`
    ).join("");
    assert.equal(await run(["sh", "-c", "sha256sum *.mcpb"], { cwd: release }), sums);
    assert.equal(
      await run(["unzip", "-Z1", `decisionscope-${WINDOWS}.zip`], { cwd: release }),
      `decisionscope.exe\nLICENSE\n${NOTICES_FILE}\n`,
    );
  });

  await t.step(
    "each archive and bundle has the packages' notices, and the licence that Deno ships",
    async () => {
      await run(["npm", "pack", "--prefer-offline", `deno@${Deno.version.deno}`], { cwd: dist.path });
      const denoLicence = await run(["tar", "-xOf", `deno-${Deno.version.deno}.tgz`, "package/LICENSE"], {
        cwd: dist.path,
      });
      for (
        const name of [HERE, WINDOWS].flatMap((
          target,
        ) => [archiveName(target), `decisionscope-${target}.mcpb`])
      ) {
        const extract = name.endsWith(".tar.gz") ? ["tar", "-xOf"] : ["unzip", "-p"];
        const notices = await run([...extract, name, NOTICES_FILE], { cwd: release });
        assert.match(notices, /^zod \d/m, name);
        assert.ok(notices.includes(denoLicence), `${name}: is scripts/release/deno_license.txt out of date?`);
      }
    },
  );

  await t.step("the files pass the smoke test, and the archive installs as the manual says", async () => {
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

  // Claude Desktop's folder for extensions has spaces in its path.
  const unpacked = join(dist.path, "Claude Extensions");
  await run([...MCPB, "unpack", join(release, `decisionscope-${HERE}.mcpb`), unpacked]);
  await run(["npm", "install", "--prefix", dist.path, "--ignore-scripts", MCPB_PACKAGE]);
  const manifest = JSON.parse(await Deno.readTextFile(join(unpacked, "manifest.json")));
  const configure = (userConfig) => askLibrary(dist.path, { manifest, extensionPath: unpacked, userConfig });
  using server = sdkServer();
  async function askThroughBundle(url) {
    const { command, args, env } = (await configure({ token: server.token, url })).config;
    // Checked before it starts, so that a mistake here cannot reach the hosted service.
    assert.deepEqual(env, { ...server.env, RITHMO_MCP_URL: url });
    await using mcp = await officialClient([command, ...args], { ...env, PATH: "" });
    return await mcp.call("query_decision", { question: "q" });
  }

  await t.step("the MCPB bundle validates, and starts as its manifest says", async () => {
    await run([...MCPB, "validate", join(unpacked, "manifest.json")]);
    assert.deepEqual(manifest.privacy_policies, [POLICY]);
    assert.equal((await askThroughBundle(server.url)).structuredContent.answer, "Yes: q");
  });

  await t.step("the bundle needs a token, and nothing else", async () => {
    assert.deepEqual(await configure({}), { isMissing: true });
    const { isMissing, config } = await configure({ token: server.token });
    assert.deepEqual([isMissing, config?.env], [false, { ...server.env, RITHMO_MCP_URL: HOSTED_URL }]);
  });

  await t.step("an emptied address is an error, not the hosted service", async () => {
    const { isError, content } = await askThroughBundle("");
    assert.equal(isError, true);
    assert.match(content[0].text, /RITHMO_MCP_URL is blank/);
  });

  await t.step("the bundle starts although it was unpacked without the run bit", async () => {
    await Deno.chmod(join(unpacked, manifest.server.entry_point), 0o600);
    assert.equal((await askThroughBundle(server.url)).structuredContent.answer, "Yes: q");
  });
});
