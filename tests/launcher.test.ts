import assert from "node:assert/strict";
import { join } from "node:path";
import { bundle, bundleCommand } from "../scripts/build.ts";
import { checkDefaultAccess, checkFiles, importsFromDisk, probeOf } from "../scripts/probe/confinement.ts";
import { FROM_SOURCE_WITH_FILES, ROOT } from "../scripts/shell.ts";
import { launcherCases } from "./support/launcher_cases.ts";
import { run, scratch } from "./support/process.ts";

Deno.test("the launcher, with the bundle", (t) =>
  launcherCases(t, (folder, worker) => bundle(folder, { worker }).then(() => bundleCommand(folder))));

Deno.test("the launcher gives up its own permissions", async () => {
  using folder = scratch();
  await bundle(folder.path);
  const wrapper = join(folder.path, "wrapper.js");
  const report = `["net", "env", "read", "write", "run", "import"]
    .map((name) => Deno.permissions.querySync({ name, ...name === "import" && { host: "esm.sh:443" }, ...name === "run" && { command: "git" } }).state).join()`;
  await Deno.writeTextFile(
    wrapper,
    `import "./launcher.js"; addEventListener("unload", () => console.log(${report}));`,
  );
  const { stdout } = await run(["--version"], { program: bundleCommand(folder.path).with(-1, wrapper) });
  assert.match(stdout, /^prompt,prompt,prompt,prompt,prompt,prompt$/m);
});

Deno.test("from source, it keeps the named files and gives up the folder", async () => {
  using folder = scratch();
  const command = FROM_SOURCE_WITH_FILES.toSpliced(
    -1,
    0,
    `--import-map=${join(ROOT, "scripts/probe/from_source.json")}`,
  );
  const probe = probeOf(command, folder.path);
  await checkFiles(probe);
  // The manual's install line may read every folder, for the pins above the current one.
  using other = scratch();
  await checkFiles(
    probeOf(command.map((word) => word.replace("--allow-read=.", "--allow-read=/")), other.path),
  );
  await checkDefaultAccess(probe);
  assert.equal(await importsFromDisk(probe), false);
});
