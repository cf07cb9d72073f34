/** The action's start, with an empty Deno cache, in a network whose only npm registry is a mirror. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { privateCa } from "../../scripts/load/private_ca.ts";
import { DENO_PACKAGES } from "../../scripts/release/targets.ts";
import { emptyFolder, ROOT, run } from "../../scripts/shell.ts";
import { page } from "../support/docs.ts";
import { exits, scratch } from "../support/process.ts";
import { ORIGIN, workplace } from "../support/workplace.ts";
import { PATH } from "./built.ts";

const MIRROR = `${ORIGIN}/npm/`;
const NOWHERE = "http://127.0.0.1:9/";
const START = ["bash", join(ROOT, "action/start.sh")];

/** A registry at `/npm/` that has Deno and the locked packages. It keeps their tarballs in `folder`. */
async function mirrorIn(folder) {
  const locked = Object.keys(JSON.parse(page("deno.lock")).npm).map((key) =>
    key.replace(/(?<=@\d[^_]*)_.*/, "")
  );
  const deno = ["deno", DENO_PACKAGES[Deno.build.target]].map((name) => `${name}@${Deno.version.deno}`);
  const packed = JSON.parse(
    await run(["npm", "pack", "--json", "--prefer-offline", ...locked, ...deno], { cwd: folder }),
  );
  const mirror = { token: undefined, lacks: undefined, fetch };
  async function fetch(request) {
    const [name, file] = decodeURIComponent(request.url.split("/npm/")[1]).split("/-/");
    if (mirror.token && request.headers.get("authorization") !== `Bearer ${mirror.token}`) {
      return new Response(null, { status: 401 });
    }
    const found = packed.find((one) => one.name === name && (!file || file.endsWith(`-${one.version}.tgz`)));
    if (!found || name === mirror.lacks) return new Response(null, { status: 404 });
    const { version, filename } = found;
    if (file) return new Response(await Deno.readFile(join(folder, filename)));
    const manifest = JSON.parse(await run(["tar", "-xOf", join(folder, filename), "package/package.json"]));
    const dist = { tarball: `${MIRROR}${name}/-/${filename}` };
    return Response.json({
      name,
      "dist-tags": { latest: version },
      versions: { [version]: { ...manifest, dist } },
    });
  }
  return mirror;
}

Deno.test("the action behind a mirror", async (t) => {
  using tarballs = scratch();
  const mirror = await mirrorIn(tarballs.path);
  await using place = await workplace(
    PATH,
    (request) => request.url.includes("/npm/") && mirror.fetch(request),
  );
  const { home, write, read } = place;
  await place.pin("Who owns pricing?");
  await write(".npmrc", `registry=${NOWHERE}\n@modelcontextprotocol:registry=${NOWHERE}\n`);

  async function start(env, { command = START, keepsCache = false } = {}) {
    if (!keepsCache) await emptyFolder(join(home, ".cache"));
    const temporary = await emptyFolder(join(home, "runner"));
    await write("../runner/summary", "");
    const step = {
      RUNNER_TEMP: temporary,
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_OUTPUT: join(temporary, "output"),
      GITHUB_STEP_SUMMARY: join(temporary, "summary"),
      INPUT_FILES: "decisions.lock",
      INPUT_TOKEN: place.record.token,
      INPUT_URL: place.settings.RITHMO_MCP_URL,
      npm_config_fetch_retries: "0",
    };
    const printed = await place.exec(command, { env: { ...step, ...env } });
    const result = (await read("../runner/output")).trim().split("=").at(-1);
    return { ...printed, result, summary: await read("../runner/summary") };
  }
  const stands = (step) => assert.equal(exits(step, 0).result, "stands");
  function fails(step, message, cause) {
    assert.equal(exits(step, 1).result, "failed");
    assert.ok(step.stdout.startsWith(`::error::No pin was checked: ${message}`), step.stdout);
    assert.ok(step.summary.includes(`Do not proceed: no pin was checked\n\n${message}`), step.summary);
    assert.match(step.stderr, cause);
    assert.doesNotMatch(step.stderr, /This is a bug/);
  }

  await t.step("it says so if the mirror lacks Deno", async () => {
    mirror.lacks = "deno";
    fails(await start({ npm_config_registry: MIRROR }), "npx could not start Deno", /404.*\/npm\/deno/);
  });

  await t.step("it says so if the mirror lacks a package, and the log names it", async () => {
    mirror.lacks = "zod";
    fails(await start({ npm_config_registry: MIRROR }), "Deno could not download", /\/npm\/zod/);
    mirror.lacks = undefined;
  });

  await t.step("a variable in either case names the mirror, and wins over ~/.npmrc", async () => {
    await write("../.npmrc", `registry=${NOWHERE}`);
    stands(await start({ npm_config_registry: MIRROR }));
    stands(await start({ NPM_CONFIG_REGISTRY: MIRROR }));
  });

  await t.step("a second run takes the packages from Deno's usual cache", async () => {
    assert.ok(existsSync(join(home, ".cache/deno/npm")));
    mirror.lacks = "zod";
    stands(await start({ NPM_CONFIG_REGISTRY: MIRROR }, { keepsCache: true }));
    mirror.lacks = undefined;
  });

  await t.step("the file from actions/setup-node names it, with a token", async () => {
    mirror.token = "secret";
    await write(
      "../job.npmrc",
      `${MIRROR.replace("http:", "")}:_authToken=\${NODE_AUTH_TOKEN}\nregistry=${MIRROR}`,
    );
    stands(await start({ NPM_CONFIG_USERCONFIG: join(home, "job.npmrc"), NODE_AUTH_TOKEN: mirror.token }));
    mirror.token = undefined;
  });

  await t.step("the machine's npmrc names it, and an empty variable changes nothing", async () => {
    await write("../.npmrc", "fund=false");
    await write("../machine.npmrc", `registry=${MIRROR}`);
    stands(await start({ npm_config_globalconfig: join(home, "machine.npmrc"), npm_config_registry: "" }));
  });

  await t.step("a relative or unusual path in the job's settings is read as npm reads it", async () => {
    await write("../my.npmrc", `registry=${MIRROR}`);
    stands(await start({ NPM_CONFIG_USERCONFIG: "~/my.npmrc" }));
    // This does not name the repository's file, since npm runs elsewhere.
    stands(await start({ NPM_CONFIG_USERCONFIG: ".npmrc", npm_config_registry: MIRROR }));
    stands(await start({ npm_config_registry: MIRROR, npm_config_cafile: `/${crypto.randomUUID()}.pem` }));
  });

  await t.step("its certificate comes from the CA in npm's cafile", async () => {
    const { caFile, tls } = await privateCa(home);
    await write("../.npmrc", `cafile=${caFile}`);
    const behindTls = `
      import { startTlsRelay } from "${import.meta.resolve("../../scripts/load/tls_relay.ts")}";
      const { port } = await startTlsRelay(${new URL(ORIGIN).port}, ${JSON.stringify(tls)});
      const env = { npm_config_registry: "https://127.0.0.1:" + port + "/npm/" };
      Deno.exit((await new Deno.Command("bash", { args: Deno.args.slice(1), env }).spawn().status).code);`;
    stands(await start({}, { command: ["deno", "eval", "--no-config", behindTls, ...START] }));
  });
});
