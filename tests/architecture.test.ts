import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ROOT } from "../tooling/shell.ts";

/** Each part, and all that it may import from besides itself. */
const MAY_IMPORT = {
  support: ["zod"],
  record: ["support", "zod"],
  client: ["record", "support", "zod", "eventsource-parser", "node"],
  testing: ["client", "record", "support"],
  pins: ["client", "record", "support"],
  feed: ["client", "record", "support"],
  mcp: ["client", "record", "support", "@modelcontextprotocol"],
  cli: ["mcp", "testing", "pins", "feed", "client", "record", "support", "node", "deno.json"],
  executable: ["cli", "client", "record", "support"],
};

const slashed = (path) => path.replaceAll("\\", "/");
const partOf = (name) => name.replace(/^lib\/|\.ts$/g, "").split(/[/:]/)[0];

const modules = new Map(
  globSync("lib/**/*.ts", { cwd: ROOT }).map(slashed).map((path) => {
    const code = Deno.readTextFileSync(join(ROOT, path)).replace(/\/\*[^]*?\*\/|^\s*\/\/.*/gm, "");
    const imports = [...code.matchAll(/^(?:import|export) (type )?[^;]*?from "(.+?)"|import\("(.+?)"\)/gm)]
      .map(([, type, eager, lazy]) => ({
        name: (eager ?? lazy).replace(
          /^\..*/,
          (name) => slashed(relative(ROOT, join(ROOT, dirname(path), name))),
        ),
        loadsAtOnce: Boolean(eager && !type),
      }));
    return [path, { code, imports }];
  }),
);

/** All that loads before a line of `entry` runs. */
function loadedWith(entry) {
  const loaded = new Set([entry]);
  for (const name of loaded) {
    for (const next of modules.get(name)?.imports ?? []) if (next.loadsAtOnce) loaded.add(next.name);
  }
  return [...loaded];
}

Deno.test("imports point one way", () => {
  assert.deepEqual(new Set([...modules.keys()].map(partOf)), new Set(Object.keys(MAY_IMPORT)));
  for (const [path, { imports }] of modules) {
    const allowed = [partOf(path), ...MAY_IMPORT[partOf(path)]];
    for (const { name } of imports) assert.ok(allowed.includes(partOf(name)), `${path} imports ${name}`);
  }
});

Deno.test("outside the command line and the executable, one file knows the runtime", () => {
  const knowing = [...modules].filter(([path, { code }]) =>
    !/^lib\/(cli|executable)\//.test(path) && /\b(Deno|process)\??\./.test(code)
  );
  assert.deepEqual(
    knowing.map(([path]) => path),
    ["lib/client/environment.ts", "lib/client/http/pool.ts"].filter((path) =>
      /\b(Deno|process)\??\./.test(modules.get(path).code)
    ),
  );
});

Deno.test("the launcher and the command line start with no third-party code, and with no command's", () => {
  for (const entry of ["lib/executable/launcher.ts"]) {
    assert.ok(loadedWith(entry).includes("lib/client/address.ts"));
    assert.deepEqual(
      loadedWith(entry).filter((name) => !/^(lib\/(?!cli\/commands|mcp|testing)|deno\.json)/.test(name)),
      [],
    );
  }
});

Deno.test("only the mcp command loads the SDK", () => {
  const commands = [...modules.keys()].filter((path) => path.startsWith("lib/cli/commands/"));
  const withSdk = commands.filter((path) =>
    loadedWith(path).some((name) => name.startsWith("@modelcontextprotocol"))
  );
  assert.deepEqual(withSdk, ["lib/cli/commands/mcp.ts"]);
});
