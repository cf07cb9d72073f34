import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ROOT } from "../scripts/shell.ts";

/** A part may import from its own row and from the rows below. Parts in one row do not import each other. */
const LAYERS = [
  ["executable", "from_source"],
  ["cli"],
  ["cli/commands"],
  ["cli/completions", "cli/gates", "cli/feed"],
  ["cli/render"],
  ["cli/context"],
  ["mcp"],
  ["hook"],
  ["log"],
  ["files"],
  ["pins", "feed"],
  ["testing"],
  ["client"],
  ["client/http"],
  ["record"],
  ["schemas"],
  ["startup"],
  ["settings"],
  ["support"],
];
const UNCONFINED = ["executable", "from_source", "startup", "settings", "support"];

const slashed = (path) => path.replaceAll("\\", "/");
const partOf = (path) => path.match(/^lib\/(client\/http|cli\/\w+|\w+)(\/|(?<=from_source))/)?.[1];
const rowOf = (path) => LAYERS.findIndex((row) => row.includes(partOf(path)));

const modules = new Map(
  globSync(["lib/**/*.ts", "*.ts", "tests/**/*.ts"], { cwd: ROOT }).map(slashed).map((path) => {
    const code = Deno.readTextFileSync(join(ROOT, path)).replace(/^\s*\/\*[^]*?\*\/|^\s*\/\/.*/gm, "");
    const imports = [...code.matchAll(/^(?:import|export) (type )?[^;]*?from "(.+?)"|import\("(.+?)"\)/gm)]
      .map(([, type, eager, lazy]) => ({
        name: (eager ?? lazy).replace(
          /^\..*/,
          (name) => slashed(relative(ROOT, join(ROOT, dirname(path), name))),
        ),
        isType: Boolean(type),
        isEager: Boolean(eager && !type),
      }));
    return [path, { code, imports }];
  }),
);
const lib = [...modules].filter(([path]) => path.startsWith("lib/"));

/** Everything that `entry` imports, directly or not. */
function reachableFrom(entry, isFollowed = (_import) => true) {
  const namesIn = (path) => modules.get(path)?.imports.filter(isFollowed).map(({ name }) => name) ?? [];
  const reached = new Set(namesIn(entry));
  for (const path of reached) for (const name of namesIn(path)) reached.add(name);
  return [...reached];
}
const loadedWith = (entry) => reachableFrom(entry, ({ isEager }) => isEager);

Deno.test("imports point down the layers", () => {
  assert.deepEqual(new Set(lib.map(([path]) => partOf(path))), new Set(LAYERS.flat()));
  for (const [path, { imports }] of lib) {
    for (const { name } of imports.filter(({ name }) => partOf(name))) {
      assert.ok(partOf(name) === partOf(path) || rowOf(name) > rowOf(path), `${path} imports ${name}`);
    }
  }
});

Deno.test("there is no import cycle, not even through a type or a dynamic import", () => {
  assert.ok(reachableFrom("cli.ts").includes("lib/mcp/transport.ts"));
  assert.deepEqual(lib.map(([path]) => path).filter((path) => reachableFrom(path).includes(path)), []);
});

Deno.test("lib/cli has ten loose files at most, and lib imports nothing from outside it", () => {
  assert.ok(lib.filter(([path]) => dirname(path) === "lib/cli").length <= 10);
  const imported = lib.flatMap(([, { imports }]) => imports.map(({ name }) => name));
  assert.deepEqual(imported.filter((name) => /^(scripts|tests|action|\.ci)\//.test(name)), []);
});

Deno.test("in the library, only the environment and the connection pools know the runtime", () => {
  const library = new Set(["mod.ts", "lib/testing/mod.ts"].flatMap((entry) => reachableFrom(entry)));
  const knowing = lib.filter(([path, { code }]) =>
    library.has(path) && /\b(Deno|process)\??\.|"node:/.test(code)
  );
  assert.deepEqual(knowing.map(([path]) => path).sort(), [
    "lib/client/http/loopback_pool.ts",
    "lib/client/http/pool.ts",
    "lib/settings/environment.ts",
  ]);
});

Deno.test("the parts that run before confinement import only each other, and load the rest in one place", () => {
  const leaving = lib.filter(([path]) => UNCONFINED.includes(partOf(path))).flatMap(([path, { imports }]) =>
    imports.filter(({ name }) => !name.startsWith("node:") && !UNCONFINED.includes(partOf(name)))
      .map(({ name, isEager }) => `${path} ${isEager ? "imports" : "later loads"} ${name}`)
  );
  assert.deepEqual(leaving.sort(), [
    "lib/executable/worker.ts later loads lib/cli/process.ts",
    "lib/from_source.ts later loads lib/cli/process.ts",
  ]);
  for (const entry of ["cli.ts", "mcp.ts"]) {
    assert.deepEqual(modules.get(entry).imports.map(({ name }) => name), ["lib/from_source.ts"]);
  }
});

Deno.test("git is the only program that is started, and one module asks it", () => {
  const starting = lib.filter(([, { code }]) => /Deno\.(Command|spawn)|child_process/.test(code));
  assert.deepEqual(starting.map(([path]) => path), ["lib/startup/run_git.ts"]);
  const asking = lib.filter(([, { imports }]) =>
    imports.some(({ name }) => name === "lib/startup/run_git.ts")
  );
  assert.deepEqual(asking.map(([path]) => path), ["lib/startup/git.ts"]);
});

Deno.test("one file splits the command line", () => {
  assert.deepEqual(lib.filter(([, { code }]) => /\bparseArgs\(/.test(code)).map(([path]) => path), [
    "lib/startup/command_line.ts",
  ]);
});

Deno.test("a command loads only when it is needed, and the SDK only when mcp runs", () => {
  assert.deepEqual(loadedWith("lib/cli/main.ts").filter((name) => name.startsWith("lib/cli/commands/")), []);
  for (const [path] of lib.filter(([path]) => path.startsWith("lib/cli/"))) {
    assert.deepEqual(
      loadedWith(path).filter((name) => /^@modelcontextprotocol|^string-width/.test(name)),
      [],
      path,
    );
  }
});
