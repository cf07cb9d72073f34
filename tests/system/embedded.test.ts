/**
 * Compiles every target with this Deno, and checks what it embeds. Deno's own executables from npm take the place of
 * the runtimes that it would download, so the results do not run.
 */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { bundle, compile, compilerAt } from "../../scripts/build.ts";
import { DENO_PACKAGES, installedName, isWindows } from "../../scripts/release/targets.ts";
import { run, scratch } from "../../scripts/shell.ts";

/** Written out, so that a mistake in the build's flags shows. An empty list allows everything of its kind. */
const PERMISSIONS = {
  allow_env: ["RITHMO_MCP_TOKEN", "RITHMO_MCP_URL"],
  allow_net: [],
  allow_read: [],
  allow_run: ["git"],
  allow_sys: ["homedir"],
  allow_write: [],
  prompt: false,
};

/** Deno stores its settings, and then the list of files, each as JSON with an 8-byte length before it. */
function embeddedIn(executable) {
  const bytes = Buffer.from(Deno.readFileSync(executable));
  function jsonFrom(opening) {
    const start = bytes.lastIndexOf(opening);
    const end = start + Number(bytes.readBigUInt64LE(start - 8));
    return [JSON.parse(bytes.toString("utf8", start, end)), end];
  }
  const [settings] = jsonFrom('{"argv":[');
  const [entries, end] = jsonFrom('[{"File":');
  const contents = bytes.subarray(end + 8);
  const files = entries.map(({ File: { n: name, o: [offset, length] } }) => [
    name,
    contents.toString("utf8", offset, offset + length),
  ]);
  return { settings, files: new Map(files) };
}

Deno.test("compiled with this Deno", async (t) => {
  using folder = scratch();
  const specs = Object.values(DENO_PACKAGES).map((name) => `${name}@${Deno.version.deno}`);
  // --force installs the builds for other systems too.
  await run(["npm", "install", "--force", "--prefer-offline", "--prefix", folder.path, ...specs]);
  const bundled = join(folder.path, "bundle");
  await bundle(bundled);
  const files = new Map(
    [...Deno.readDirSync(bundled)].map(({ name }) => [name, Deno.readTextFileSync(join(bundled, name))]),
  );
  const compiler = await compilerAt(Deno.execPath());
  // The other test files share this process's variables.
  const usual = Deno.env.get("DENORT_BIN");
  using stack = new DisposableStack();
  stack.defer(() => usual ? Deno.env.set("DENORT_BIN", usual) : Deno.env.delete("DENORT_BIN"));

  for (const [target, name] of Object.entries(DENO_PACKAGES)) {
    await t.step(
      `${target} has the whole bundle, nothing else, and only the launcher's permissions`,
      async () => {
        const output = join(folder.path, installedName(target));
        const runtime = join(folder.path, "node_modules", name, isWindows(target) ? "deno.exe" : "deno");
        Deno.env.set("DENORT_BIN", runtime);
        await compile(bundled, { ...compiler, target, output });
        const { settings, files: embedded } = embeddedIn(output);

        assert.deepEqual([...embedded.keys()].sort(), [...files.keys()].sort());
        for (const [file, text] of files) assert.ok(embedded.get(file) === text, `${file} differs`);
        // Deno adds its default hosts for imports, which the launcher revokes.
        const { allow_import: importHosts, ...permissions } = settings.permissions;
        assert.deepEqual(
          Object.fromEntries(Object.entries(permissions).filter(([, value]) => value !== null)),
          PERMISSIONS,
        );
        assert.ok(importHosts.includes("jsr.io:443"));
        // Where git or the PATH is missing, Deno must still start, and print nothing.
        assert.deepEqual([settings.env_vars_from_env_file, settings.log_level], [
          { PATH: "/usr/bin:/bin" },
          "ERROR",
        ]);
        const { entrypoint_key, code_cache_key, require_modules, unstable_config } = settings;
        assert.deepEqual(
          [entrypoint_key, code_cache_key, require_modules, unstable_config.features],
          ["launcher.js", null, [], ["worker-options"]],
        );
      },
    );
  }
});
