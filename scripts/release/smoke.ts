/**
 * `smoke.ts FOLDER TARGET` tries that target's archive and the npm package against a record on loopback, and checks
 * their confinement. The executable's probe is compiled as the release was: with this Deno, or `COMPILE_WITH`.
 */
import assert from "node:assert/strict";
import { join, resolve } from "node:path";
import process from "node:process";
import { PRODUCT } from "../../lib/cli/context/product.ts";
import { createTestRecord } from "../../lib/testing/mod.ts";
import { bundle, compile, compilerAt } from "../build.ts";
import { ON_LOOPBACK, settingsFor } from "../load/loopback.ts";
import { McpHost } from "../load/mcp_host.ts";
import { checkConfinement, importsFromDisk, PROBE_WORKER, probeOf } from "../probe/confinement.ts";
import { emptyFolder, run, runScript, scratch } from "../shell.ts";
import { checkFileCommands } from "./file_commands.ts";
import { installPackage, replaceWithProbe } from "./npm_install.ts";
import { archiveName, checkTarget, installedName, isWindows, NPM_TARBALL } from "./targets.ts";

async function smokeTest(executable: string, folder: string): Promise<void> {
  const record = createTestRecord();
  await using server = Deno.serve(ON_LOOPBACK, record.fetch);
  const env = settingsFor(server.addr.port, { token: record.token });
  const question = "Are we shipping dark mode?";

  assert.equal(await run([executable, "--version"]), `${PRODUCT.version}\n`);
  assert.match(await run([executable, "ask", question], { env }), /^Ship dark mode/);
  assert.match(await run([executable, "doctor"], { env }), /Not granted: net to any host/);
  await assert.rejects(run([executable, "ask", "Zebra?"], { env }), /exited 3/);
  await assert.rejects(run([executable, "nonsense"], { env }), /exited 2/);

  // Windows cannot open a socket without its SystemRoot, and the npm package needs the PATH to find Node.
  const { SystemRoot = "", PATH = "" } = process.env;
  await using host = new McpHost({ command: [executable, "mcp"], env: { ...env, SystemRoot, PATH } });
  await host.initialize();
  assert.match((await host.ask(question)).result?.structuredContent?.answer ?? "", /^Ship dark mode/);
  assert.equal(await host.end(), 0);

  await checkFileCommands([executable], await emptyFolder(join(folder, "files")));
}

async function probeExecutable(target: string, folder: string): Promise<void> {
  const compiler = await compilerAt(Deno.env.get("COMPILE_WITH") ?? Deno.execPath());
  const [bundled, output] = [join(folder, "bundle"), join(folder, installedName(target))];
  await bundle(bundled, { ...compiler, worker: PROBE_WORKER });
  await compile(bundled, { ...compiler, target, output });

  const probe = probeOf([output], await emptyFolder(join(folder, "files")));
  await checkConfinement(probe);
  // Current Deno checks no permission when an executable imports a file. Deno 1 cannot import one at all.
  const canImport = await importsFromDisk(probe);
  assert.ok(
    canImport === !compiler.isStandIn,
    `An executable from this Deno ${
      canImport ? "can" : "cannot"
    } import() a file that it may not read, but ` +
      "docs/permissions.md says otherwise. Update that page, and this check",
  );
}

await runScript(async () => {
  const target = checkTarget(Deno.args[1]);
  using temporary = scratch();
  const folder = temporary.path;
  // Windows' own tar reads a zip; the one that comes with Git, which may be first on the PATH, does not.
  const tar = isWindows(target) ? join(Deno.env.get("SystemRoot") ?? "", "System32", "tar.exe") : "tar";
  await run([tar, "-xf", resolve(Deno.args[0], archiveName(target))], { cwd: folder });
  await smokeTest(join(folder, installedName(target)), folder);
  // Some MCP hosts pass on no PATH, where Deno looks for git as it starts.
  if (!isWindows(target)) await run(["env", "-u", "PATH", join(folder, installedName(target)), "--version"]);
  await probeExecutable(target, join(folder, "probe"));

  const installed = await installPackage(resolve(Deno.args[0], NPM_TARBALL), join(folder, "npm"));
  await smokeTest(installed.command, folder);
  await replaceWithProbe(installed);
  const probe = probeOf([installed.command], await emptyFolder(join(folder, "files")));
  await checkConfinement(probe);
  assert.equal(await importsFromDisk(probe), false);
  console.log(`${target} passed`);
});
