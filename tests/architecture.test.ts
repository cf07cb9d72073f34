import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ROOT } from "../scripts/shell.ts";

/** A part may import from its own row and from the rows below. Parts in one row do not import each other. */
const LAYERS = [
  ["executable"],
  ["cli"],
  ["cli/commands"],
  ["cli/completions", "cli/gates", "cli/feed"],
  ["cli/render"],
  ["cli/context"],
  ["mcp"],
  ["startup"],
  ["hook"],
  ["log"],
  ["files"],
  ["pins", "feed"],
  ["testing"],
  ["client"],
  ["client/http"],
  ["record"],
  ["support"],
];

const slashed = (path) => path.replaceAll("\\", "/");
const partOf = (path) => path.match(/^lib\/(client\/http|cli\/\w+|\w+)\//)?.[1];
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
function reachableFrom(entry, follows = (_import) => true) {
  const namesIn = (path) => modules.get(path)?.imports.filter(follows).map(({ name }) => name) ?? [];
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
    "lib/client/environment.ts",
    "lib/client/http/loopback_pool.ts",
    "lib/client/http/pool.ts",
  ]);
});

Deno.test("no third-party code loads before the permissions are narrowed", () => {
  for (const entry of ["lib/executable/launcher.ts", "lib/executable/worker.ts", "cli.ts", "mcp.ts"]) {
    assert.ok(loadedWith(entry).length > 0);
    assert.deepEqual(loadedWith(entry).filter((name) => !/^(lib\/|node:)/.test(name)), []);
  }
  // It also loads some code only when a command needs it.
  const startup = reachableFrom("lib/startup/prepare.ts", ({ isType }) => !isType);
  assert.ok(startup.includes("lib/hook/shell.ts"));
  assert.deepEqual(startup.filter((name) => !/^(lib\/|node:)/.test(name)), []);
});

Deno.test("git is the only program that is started", () => {
  const starting = lib.filter(([, { code }]) => /Deno\.(Command|spawn)|child_process/.test(code));
  assert.deepEqual(starting.map(([path]) => path), ["lib/files/git.ts"]);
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
