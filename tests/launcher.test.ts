import assert from "node:assert/strict";
import { join } from "node:path";
import { parseCommandLine } from "../lib/cli/arguments.ts";
import { allCommands } from "../lib/cli/command_table.ts";
import { flagsOf, globalFlags, isPath } from "../lib/cli/context/command.ts";
import { namedFiles } from "../lib/startup/named_files.ts";
import { describeSchema } from "../lib/support/validation.ts";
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
  const report = `["net", "env", "read", "write", "import"]
    .map((name) => Deno.permissions.querySync({ name, ...name === "import" && { host: "esm.sh:443" } }).state).join()`;
  await Deno.writeTextFile(
    wrapper,
    `import "./launcher.js"; addEventListener("unload", () => console.log(${report}));`,
  );
  const { stdout } = await run(["--version"], { program: bundleCommand(folder.path).with(-1, wrapper) });
  assert.match(stdout, /^prompt,prompt,prompt,prompt,prompt$/m);
});

Deno.test("from source, it keeps the named files and gives up the folder", async () => {
  using folder = scratch();
  const probe = probeOf(
    FROM_SOURCE_WITH_FILES.with(-1, join(ROOT, "scripts/probe/from_source.js")),
    folder.path,
  );
  await checkFiles(probe);
  await checkDefaultAccess(probe);
  assert.equal(await importsFromDisk(probe), false);
});

Deno.test("the files that get permission are the ones that the command's schema gets", async () => {
  const commands = await allCommands();
  const tried = new Set();
  for (const [name, command] of Object.entries(commands)) {
    const fields = describeSchema(command.flags).properties ?? {};
    const pathKeys = Object.keys(fields).filter((key) => isPath(fields[key]));
    if (pathKeys.length === 0) {
      assert.deepEqual(namedFiles([name, "a", "--file=b", "--log=c"]).names, [], name);
    }

    const sample = (field) =>
      (field.items ?? field).enum?.[0] ?? ((field.items ?? field).type === "string" ? "7d" : "1");
    const flags = Object.entries({ ...flagsOf({ flags: globalFlags }), ...flagsOf(command) })
      .filter(([flag]) => !pathKeys.includes(flag) && flag !== "help")
      .flatMap(([flag, field]) =>
        field.type === "boolean"
          ? [[`--${flag}`]]
          : [[`--${flag}`, sample(field)], [`--${flag}=${sample(field)}`]]
      );
    const namings = pathKeys.flatMap((key) => {
      if (key === command.operandWith?.operand) return [[`--${command.operandWith.flag}`, "a b", "c"]];
      return key === command.operand ? [["a b"], ["--", "-x"]] : [[`--${key}`, "a b"], [`--${key}=-x`]];
    });
    const lines = flags.flatMap((flag) =>
      namings.flatMap((
        naming,
      ) => [[name, ...flag, ...naming], [name, ...naming, ...flag], [...flag, name, ...naming]])
    );
    for (const argv of lines) {
      const parsed = await parseCommandLine(argv).catch(() => undefined);
      if (!parsed) continue;
      tried.add(name);
      assert.deepEqual(
        namedFiles(argv).names,
        pathKeys.flatMap((key) => parsed.args[key] ?? []),
        argv.join(" "),
      );
    }
  }
  assert.deepEqual(tried, new Set(["pin", "verify", "list", "mirror", "hook"]));
});
