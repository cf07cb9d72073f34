/** The publish job's script, with the real npm, Deno and gh, in a network that has only stand-ins for their servers. */
import assert from "node:assert/strict";
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { NPM_TARBALL } from "../../scripts/release/targets.ts";
import { ROOT, run } from "../../scripts/shell.ts";
import { exits } from "../support/process.ts";
import { gitHub, jsrRegistry, npmRegistry } from "../support/registries.ts";
import { ORIGIN, workplace } from "../support/workplace.ts";
import { DIST, PATH } from "./built.ts";

const { version } = config;
const FILES = ["SHA256SUMS", "archive.zip", NPM_TARBALL];
/** gh speaks plain HTTP to this host alone. A proxy setting leads it to the stand-in. */
const GITHUB = "github.localhost";

Deno.test("publishing", async (t) => {
  const [npm, jsr, github] = [npmRegistry(), jsrRegistry(), gitHub(`http://api.${GITHUB}`)];
  let fault = (_request) => undefined;
  await using place = await workplace(PATH, (request) => {
    const path = decodeURIComponent(new URL(request.url).pathname);
    if (path === "/identity") return Response.json({ value: "identity" });
    const server = request.headers.get("host").endsWith(GITHUB)
      ? github
      : path.startsWith("/api/")
      ? jsr
      : npm;
    return fault(request) ?? server.fetch(request, path);
  });
  const failOn = (pattern, status, error) => {
    fault = ({ method, url }) =>
      pattern.test(`${method} ${url}`) ? Response.json({ error, message: error }, { status }) : undefined;
  };

  const source = [...config.publish.include, "deno.lock", "server.json", "scripts", ".gitignore"];
  await run(["cp", "--recursive", ...source, place.path], { cwd: ROOT });
  exits(await place.sh("git add . && git commit -m Release"), 0);
  const build = (text) =>
    Promise.all(FILES.slice(0, 2).map((name) => place.write(`dist/release/${name}`, text)));
  await build("first build");
  await Deno.copyFile(join(DIST, NPM_TARBALL), join(place.path, "dist/release", NPM_TARBALL));
  // What actions/setup-node writes.
  await place.write(
    "../job.npmrc",
    `${ORIGIN.replace("http:", "")}/:_authToken=\${NODE_AUTH_TOKEN}\nregistry=${ORIGIN}/`,
  );
  const { denoDir } = JSON.parse(await run([Deno.execPath(), "info", "--json"]));
  const job = {
    DENO_DIR: denoDir,
    JSR_URL: `${ORIGIN}/`,
    DISABLE_JSR_PROVENANCE: "1",
    GITHUB_ACTIONS: "true",
    ACTIONS_ID_TOKEN_REQUEST_URL: `${ORIGIN}/identity?job=publish`,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: "job",
    NPM_CONFIG_USERCONFIG: join(place.home, "job.npmrc"),
    NODE_AUTH_TOKEN: "stage-only",
    npm_config_fetch_retries: "0",
    GH_REPO: `${GITHUB}/OWNER/NAME`,
    GH_TOKEN: "job",
    HTTP_PROXY: ORIGIN,
    NO_PROXY: "127.0.0.1",
  };
  const publish = (env = {}, tag = `v${version}`) =>
    place.exec(["deno", "run", "-A", "scripts/release/publish.ts", "dist/release", tag], {
      env: { ...job, ...env },
    });
  const state = () => ({
    npm: npm.staged,
    jsr: jsr.published,
    drafts: github.releases.map(({ draft }) => draft),
  });

  await t.step("a wrong tag, or any refusal by npm, publishes nothing", async () => {
    npm.accepts = "stage-only";
    assert.match(exits(await publish({}, "v9.9.9"), 1).stderr, /The tag is v9.9.9/);
    assert.match(exits(await publish({ NODE_AUTH_TOKEN: "expired" }), 1).stderr, /403/);
    failOn(/^POST .*stage/, 409, "Failed to save packument");
    assert.match(exits(await publish(), 1).stderr, /409.*Failed to save/);
    assert.deepEqual(state(), { npm: [], jsr: [], drafts: [] });
  });

  await t.step("a token stages a new package, and a failure at JSR stops the job", async () => {
    failOn(/^POST .*scopes/, 403, "Not a member");
    const { stdout, stderr } = exits(await publish(), 1);
    assert.match(stdout + stderr, /is staged\. A maintainer must approve[^]*Not a member/);
    assert.deepEqual(state(), { npm: [version], jsr: [], drafts: [] });
  });

  await t.step("the next run goes on, and a failed upload leaves only a draft", async () => {
    failOn(/name=archive.zip/, 400, "Bad upload");
    const { stdout, stderr } = exits(await publish(), 1);
    assert.match(stdout + stderr, /is already staged[^]*Bad upload/);
    assert.deepEqual(state(), { npm: [version], jsr: [version], drafts: [true] });
  });

  await t.step("a failed look-up is not taken for a missing release", async () => {
    failOn(/releases\/(tags|1$)/, 502, "Bad gateway");
    assert.match(exits(await publish(), 1).stderr, /502/);
    assert.deepEqual(state().drafts, [true]);
  });

  await t.step("a run after a new build finishes the draft, with that build's files alone", async () => {
    fault = () => undefined;
    github.releases[0].files.SHA256SUMS = "first build";
    await build("second build");
    exits(await publish(), 0);
    assert.deepEqual(state(), { npm: [version], jsr: [version], drafts: [false] });
    const [{ files, body }] = github.releases;
    assert.deepEqual(Object.keys(files).sort(), FILES);
    assert.deepEqual([files.SHA256SUMS, files["archive.zip"]], ["second build", "second build"]);
    assert.ok(body && (await place.read("CHANGELOG.md")).includes(body));
  });

  await t.step("once npm's version is approved, a run changes nothing, and needs no npm token", async () => {
    npm.published = npm.staged.splice(0);
    const { stdout } = exits(await publish({ NODE_AUTH_TOKEN: "" }), 0);
    assert.match(stdout, /npm: .* already published[^]*GitHub: .* already published/);
    assert.deepEqual(state(), { npm: [], jsr: [version], drafts: [false] });
  });

  await t.step("a published release that lacks a file is not taken for finished", async () => {
    delete github.releases[0].files["archive.zip"];
    assert.match(exits(await publish(), 1).stderr, /immutable/);
  });

  await t.step("a later version goes through in one run, with no token", async () => {
    Object.assign(npm, { accepts: "trusted", published: ["0.0.1"] });
    [jsr.published, github.releases] = [[], []];
    exits(await publish({ NODE_AUTH_TOKEN: "" }), 0);
    assert.deepEqual(state(), { npm: [version], jsr: [version], drafts: [false] });
  });
});
