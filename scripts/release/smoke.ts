/**
 * `smoke.ts FOLDER TARGET` unpacks that target's archive, and tries it against a record on loopback. Then it checks
 * the confinement, with a probe that it compiles as the release was: with this Deno, or the one in `COMPILE_WITH`.
 */
import assert from "node:assert/strict";
import { join, resolve } from "node:path";
import { PRODUCT } from "../../lib/cli/product.ts";
import { createTestRecord } from "../../lib/testing/mod.ts";
import { bundle, compile, compilerAt } from "../../tooling/build.ts";
import { ON_LOOPBACK, settingsFor } from "../../tooling/load/loopback.ts";
import { McpHost } from "../../tooling/load/mcp_host.ts";
import {
  checkDefaultAccess,
  checkFiles,
  checkNetworkAndEnvironment,
  importsFromDisk,
  PROBE_WORKER,
  probeOf,
} from "../../tooling/probe/confinement.ts";
import { checkFileCommands } from "../../tooling/release/file_commands.ts";
import { archiveName, checkTarget, installedName, isWindows } from "../../tooling/release/targets.ts";
import { emptyFolder, run, runScript } from "../../tooling/shell.ts";

async function smokeTest(executable: string): Promise<void> {
  const record = createTestRecord();
  await using server = Deno.serve(ON_LOOPBACK, record.fetch);
  const env = settingsFor(server.addr.port, { token: record.token });
  const question = "Are we shipping dark mode?";

  assert.equal(await run([executable, "--version"]), `${PRODUCT.version}\n`);
  assert.match(await run([executable, "ask", question], { env }), /^Ship dark mode/);
  assert.match(await run([executable, "doctor"], { env }), /Not granted: net to any host/);
  await assert.rejects(run([executable, "ask", "Zebra?"], { env }), /exited 3/);
  await assert.rejects(run([executable, "nonsense"], { env }), /exited 2/);

  // Windows cannot open a socket without its SystemRoot.
  const withSystem = { ...env, SystemRoot: Deno.env.get("SystemRoot") ?? "" };
  await using host = new McpHost({ command: [executable, "mcp"], env: withSystem });
  await host.initialize();
  assert.match((await host.ask(question)).result?.structuredContent?.answer ?? "", /^Ship dark mode/);
  assert.equal(await host.end(), 0);
}

async function checkConfinement(target: string, folder: string): Promise<void> {
  const compiler = await compilerAt(Deno.env.get("COMPILE_WITH") ?? Deno.execPath());
  const [bundled, output] = [join(folder, "bundle"), join(folder, installedName(target))];
  await bundle(bundled, { ...compiler, worker: PROBE_WORKER });
  await compile(bundled, { ...compiler, target, output });

  const probe = probeOf([output], await emptyFolder(join(folder, "files")));
  await checkNetworkAndEnvironment(probe);
  await checkDefaultAccess(probe);
  await checkFiles(probe);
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
  const folder = await Deno.makeTempDir();
  // Windows' own tar reads a zip; the one that comes with Git, which may be first on the PATH, does not.
  const tar = isWindows(target) ? join(Deno.env.get("SystemRoot") ?? "", "System32", "tar.exe") : "tar";
  try {
    await run([tar, "-xf", resolve(Deno.args[0], archiveName(target))], { cwd: folder });
    const executable = join(folder, installedName(target));
    await smokeTest(executable);
    await checkFileCommands([executable], await emptyFolder(join(folder, "files")));
    await checkConfinement(target, join(folder, "probe"));
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
  console.log(`${target} passed`);
});
