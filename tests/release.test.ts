import assert from "node:assert/strict";
import { basename, join } from "node:path";
import config from "../deno.json" with { type: "json" };
import { HOSTED_URL } from "../lib/settings/names.ts";
import { bundle, compile, compilerAt, plan } from "../scripts/build.ts";
import { manifestFor } from "../scripts/release/mcpb.ts";
import { notesFor } from "../scripts/release/notes.ts";
import { bundleNotices } from "../scripts/release/notices.ts";
import { checkAgainstSchema, repositoryAt, serverJson } from "../scripts/release/server_json.ts";
import { TARGETS } from "../scripts/release/targets.ts";
import { ROOT, run } from "../scripts/shell.ts";
import { folderWith } from "./support/folder.ts";
import { scratch } from "./support/process.ts";

const read = (path) => Deno.readTextFileSync(join(ROOT, path));

Deno.test("the compile task builds for this machine, one target or all, each to its own file", () => {
  const namesFor = (...args) => plan(args).builds.map(({ output }) => basename(output));
  assert.match(namesFor().join(), /^decisionscope(\.exe)?$/);
  assert.deepEqual(namesFor("--target", "aarch64-pc-windows-msvc"), [
    "decisionscope-aarch64-pc-windows-msvc.exe",
  ]);
  assert.equal(new Set(namesFor("--all")).size, TARGETS.length);
  assert.throws(() => plan(["--target", "linux"]), /Unknown target "linux"/);
  assert.throws(() => plan(["--all", "--target", TARGETS[0]]), /not both/);
});

Deno.test("this Deno accepts the compile flags", async () => {
  // With no bundle to compile, it fails right after it has parsed its flags.
  using folder = scratch();
  const build = {
    ...await compilerAt(Deno.execPath()),
    target: TARGETS[0],
    output: join(folder.path, "out"),
  };
  await assert.rejects(compile(folder.path, build), /--no-code-cache[^]*Module not found/);
});

Deno.test("Deno knows these targets and no others, and the release smoke-tests each", async () => {
  const refusal = await run([Deno.execPath(), "compile", "--target", "none", "x.js"]).catch((error) =>
    error.message
  );
  assert.deepEqual(refusal.match(/\w+_64-[\w-]+|aarch64-[\w-]+/g).sort(), TARGETS.toSorted());
  assert.deepEqual(read(".github/workflows/release.yml").match(/(?<=target: )[\w-]+/g), TARGETS);
});

Deno.test("publishing is tested with the npm that the release uses", () => {
  const [tested, used] = [".ci/run", ".github/workflows/release.yml"].map((path) =>
    read(path).match(/ npm@\S+/)[0]
  );
  assert.equal(tested, used);
});

Deno.test("the image, the npm package, the README and CI use one exact version of Deno", () => {
  const [version] = read("Dockerfile").match(/(?<=^FROM denoland\/deno:)\d+\.\d+\.\d+(?= )/m);
  for (
    const path of [
      ".ci/run",
      "action/start.sh",
      "README.md",
      "docs/install.md",
      "scripts/release/npm_package.ts",
    ]
  ) {
    assert.deepEqual(
      new Set(read(path).match(/(?<=\bdeno@|DENO_VERSION = ")[\w.]+/g)),
      new Set([version]),
      path,
    );
  }
  for (const { name } of Deno.readDirSync(join(ROOT, ".github/workflows"))) {
    const workflow = read(`.github/workflows/${name}`);
    assert.deepEqual(workflow.match(/(?<=DENO_VERSION: ).*/g), [version], name);
    // A set-up step with no version takes the newest.
    assert.deepEqual(
      workflow.match(/(?<=deno-version: ).*/g),
      workflow.match(/setup-deno@/g).map(() => "${{ env.DENO_VERSION }}"),
      name,
    );
  }
});

Deno.test("the notices name exactly the packages whose code is in the bundle", async () => {
  using folder = scratch();
  const notices = bundleNotices(await bundle(join(folder.path, "bundle")));
  // A second opinion: in a bundle that is not minified, a comment names each file.
  const plain = await run([Deno.execPath(), "bundle", "lib/executable/worker.ts"], { cwd: ROOT });
  const bundled = [...plain.matchAll(/^\/\/ .*\/npm\/.*?\/((?:@[^/]+\/)?[^/]+)\/(\d+\.\d+\.\d+)\//gm)]
    .map(([, name, version]) => `${name} ${version}`);
  assert.deepEqual(notices.match(/(?<=^={80}\n).*/gm), [...new Set(bundled)].sort());
  assert.deepEqual(
    [...Deno.readDirSync(join(folder.path, "bundle"))].filter(({ name }) => !name.endsWith(".js")),
    [],
  );
});

Deno.test("a notice has a package's licence files whole, and code without one stops the build", () => {
  using folder = folderWith({
    "a/package.json": '{ "name": "a", "version": "1.0.0" }',
    "a/esm/package.json": '{ "type": "module" }',
    "a/LICENCE.md": "Copyright A\nKeep this notice.",
    "a/NOTICE": "With thanks to C",
    "b/package.json": '{ "name": "b", "version": "1.0.0", "license": "MIT" }',
  });
  const notices = bundleNotices([folder.at("a/esm/one.js"), folder.at("a/two.js"), join(ROOT, "lib/x.ts")]);
  assert.match(notices, /^[^=]*=+\na 1.0.0\n\nCopyright A\nKeep this notice.\nWith thanks to C\n\n$/);
  assert.throws(() => bundleNotices([folder.at("b/index.js")]), /Cannot find a licence file/);
  assert.throws(() => bundleNotices([folder.at("loose.js")]), /not in an npm package/);
});

Deno.test("a missing tool fails with its name", async () => {
  await assert.rejects(run(["no-such-tool"]), /no-such-tool is needed/);
});

Deno.test("the manifest hides the token, and has the hosted address as its default", () => {
  const { version, server, user_config, compatibility } = manifestFor("aarch64-pc-windows-msvc");
  assert.deepEqual([version, server.entry_point, compatibility.platforms], [
    config.version,
    "decisionscope.exe",
    ["win32"],
  ]);
  assert.deepEqual([user_config.token.sensitive, user_config.url.default], [true, HOSTED_URL]);
});

Deno.test("a Windows bundle starts with no shell, and a blank privacy policy is left out", () => {
  const manifest = manifestFor("x86_64-pc-windows-msvc", { privacyPolicy: "" });
  const { command, args } = manifest.server.mcp_config;
  assert.deepEqual([command, ...args], ["${__dirname}/decisionscope.exe", "mcp"]);
  assert.equal(manifest.privacy_policies, undefined);
});

Deno.test("server.json gets its owner, version, addresses and checksums from the release", () => {
  const repository = "https://github.com/OWNER-1/NAME";
  const entry = serverJson(repositoryAt(repository), [{ name: "a.mcpb", sha256: "ab" }]);
  assert.deepEqual([entry.name, entry.version], ["io.github.OWNER-1/decisionscope", config.version]);
  const [npm, mcpb] = entry.packages;
  assert.deepEqual([npm.registryType, npm.identifier, npm.version], [
    "npm",
    "@decisionscope/cli",
    config.version,
  ]);
  assert.deepEqual([mcpb.identifier, mcpb.fileSha256], [
    `${repository}/releases/download/v${config.version}/a.mcpb`,
    "ab",
  ]);
  assert.equal(mcpb.version, undefined);
  assert.throws(() => repositoryAt("OWNER/NAME"), /--repository/);
  checkAgainstSchema(entry, { required: ["name"] });
  assert.throws(() => checkAgainstSchema(entry, { required: ["remotes"] }), /remotes/);
});

Deno.test("a release needs a tag for this version, and notes in the changelog", () => {
  const tag = `v${config.version}`;
  assert.equal(notesFor(tag, `# Changelog\n\n## ${config.version}\n\nNew.\n\n## 0.0.1\n\nOld.\n`), "New.");
  assert.match(notesFor(tag, read("CHANGELOG.md")), /\S/);
  assert.throws(() => notesFor("v9.9.9", ""), /deno.json has the version/);
  assert.throws(() => notesFor(tag, "## 0.0.1\n\nOld."), /CHANGELOG/);
});
