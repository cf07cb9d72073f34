import assert from "node:assert/strict";
import { join } from "node:path";
import { NOTICES_FILE } from "../../scripts/release/notices.ts";
import { ROOT } from "../../scripts/shell.ts";
import { page } from "../support/docs.ts";
import { buildahIn, isolatedRecord, makeBuildBase, makeRuntimeBase } from "../support/image.ts";
import { exits, fails, officialClient, run, scratch } from "../support/process.ts";

const NON_ROOT = 65532;
const QUESTION = "Are we shipping dark mode?";

Deno.test("the Dockerfile, built on stand-ins for its base images", async (t) => {
  using folder = scratch();
  await using record = await isolatedRecord();
  const buildah = buildahIn(folder.path, record);
  const [buildBase, runtimeBase] = page("Dockerfile").match(/(?<=^FROM )\S+/gm);
  await makeBuildBase(buildah, buildBase, { compiler: Deno.env.get("COMPILE_WITH") });
  await makeRuntimeBase(buildah, runtimeBase);
  await buildah.output("build", "--isolation", "chroot", "--pull-never", "--tag", "decisionscope", ROOT);

  const { config } = JSON.parse(await buildah.output("inspect", "--type", "image", "decisionscope")).OCIv1;
  const container = await buildah.output("from", "--pull-never", "decisionscope");
  /** Like `docker run`. `buildah run` takes the image's user and working folder, but not its entry point. */
  const command = (args = config.Cmd, options = []) => [
    ...buildah.program,
    ...["run", "--isolation", "chroot", ...options],
    ...Object.entries(record.env).flatMap(([name, value]) => ["--env", `${name}=${value}`]),
    ...[container, "--", ...config.Entrypoint, ...args],
  ];
  const runImage = (args, options = []) => run([], { program: command(args, options) });

  await t.step("it serves MCP by default", async () => {
    await using mcp = await officialClient(command(), {});
    const { structuredContent } = await mcp.call("query_decision", { question: QUESTION });
    assert.match(structuredContent.answer, /^Ship dark mode/);
  });

  await t.step("it takes another command as arguments", async () => {
    assert.equal(JSON.parse(exits(await runImage(["whoami"]), 0).stdout).org_id, "org_demo");
  });

  await t.step("its working folder belongs to its user, who is not root", async () => {
    assert.deepEqual([config.User, config.WorkingDir], [`${NON_ROOT}:${NON_ROOT}`, "/work"]);
    const { uid, mode } = await Deno.stat(join(await buildah.output("mount", container), "work"));
    assert.deepEqual([uid, mode & 0o700], [NON_ROOT, 0o700]);
  });

  await t.step("it has its licence, and the notices of the packages and of Deno", async () => {
    const docs = join(await buildah.output("mount", container), "usr/share/doc/decisionscope");
    assert.equal(await Deno.readTextFile(join(docs, "LICENSE")), page("LICENSE"));
    assert.match(await Deno.readTextFile(join(docs, NOTICES_FILE)), /^zod \d[^]*the Deno authors/m);
  });

  await t.step("it verifies a mounted file, with only that user's rights", async () => {
    const mounted = join(folder.path, "mounted");
    const file = join(mounted, "decisions.lock");
    await Deno.mkdir(mounted);
    await Deno.chmod(mounted, 0o755);
    await Deno.writeTextFile(file, exits(await runImage(["pin", QUESTION]), 0).stdout, { mode: 0o600 });
    const verify = () => runImage(["verify", "decisions.lock"], ["--volume", `${mounted}:/work`]);

    // The file is still root's alone.
    fails(await verify(), 2, /decisions\.lock/);
    await Deno.chown(file, NON_ROOT, NON_ROOT);
    assert.match(exits(await verify(), 0).stdout, /stands/);
  });

  await t.step("with --user, it writes to a mounted folder as that folder's owner", async () => {
    const owner = 1000;
    const mounted = join(folder.path, "owned");
    await Deno.mkdir(mounted, { mode: 0o755 });
    await Deno.chown(mounted, owner, owner);
    const pin = (...options) =>
      runImage(["pin", QUESTION, "--file", "decisions.lock"], ["--volume", `${mounted}:/work`, ...options]);

    fails(await pin(), 1, /Cannot write to decisions\.lock/);
    exits(await pin("--user", `${owner}:${owner}`), 0);
    assert.equal((await Deno.stat(join(mounted, "decisions.lock"))).uid, owner);
  });
});
