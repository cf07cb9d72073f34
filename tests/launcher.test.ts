import assert from "node:assert/strict";
import { join } from "node:path";
import { bundle, bundleCommand } from "../tooling/build.ts";
import { launcherCases } from "./support/launcher_cases.ts";
import { run, scratch } from "./support/process.ts";

Deno.test("the launcher, with the bundle", (t) =>
  launcherCases(t, (folder, worker) => bundle(folder, { worker }).then(() => bundleCommand(folder))));

Deno.test("the launcher gives up its own permissions", async () => {
  using folder = scratch();
  await bundle(folder.path);
  const wrapper = join(folder.path, "wrapper.js");
  const report =
    `console.log(["net", "env"].map((name) => Deno.permissions.querySync({ name }).state).join())`;
  await Deno.writeTextFile(wrapper, `import "./launcher.js"; ${report}`);
  const { stdout } = await run(["--version"], { program: bundleCommand(folder.path).with(-1, wrapper) });
  assert.match(stdout, /^prompt,prompt$/m);
});
