import assert from "node:assert/strict";
import { mock } from "node:test";
import { matches } from "../lib/files/patterns.ts";
import { folderWith, isWindows } from "./support/folder.ts";
import { pin2Of, recordWith } from "./support/pins.ts";
import { bash, exits, fails } from "./support/process.ts";
import { jsonLines, toLines } from "./support/samples.ts";

const PIN = toLines([pin2Of("q")]);
const unixOnly = { ignore: isWindows };
const withPins = (...names) => folderWith(Object.fromEntries(names.map((name) => [name, PIN])));
const checked = async (folder, ...patterns) =>
  jsonLines(exits(await folder.run(["verify", "--json", ...patterns], { record: recordWith() }), 0).stdout)
    .map(({ file }) => file);

Deno.test("a pattern finds what a shell would, and neither a folder nor a temporary file", async () => {
  const names = [
    "d.lock",
    "s/[id]/d.lock",
    "s/a b/d.lock",
    "s/a b/deep/d.lock",
    "s/.git/d.lock",
    "s/.d.lock",
    "s/dxlock",
    "s/x.lock/e",
  ];
  using folder = withPins(...names, "s/a b/d.lock.decisionscope-tmp");
  for (
    const [pattern, expected] of [
      ["s/*/d.lock", ["s/[id]/d.lock", "s/a b/d.lock"]],
      ["**/*.lock", names.slice(0, 4)],
      ["s/a b/**", ["s/a b/d.lock", "s/a b/deep/d.lock"]],
      ["s/[id]/*", ["s/[id]/d.lock"]],
      ["s/.*/d.lock", ["s/.git/d.lock"]],
      ["**/**/deep/d*", ["s/a b/deep/d.lock"]],
    ]
  ) {
    assert.deepEqual(await checked(folder, pattern), expected, pattern);
    assert.deepEqual(names.filter((name) => matches(pattern, name)), expected, pattern);
  }
  assert.deepEqual(await checked(folder, folder.at("*.lock")), [folder.at("d.lock")]);
  assert.deepEqual(await checked(folder, "d.lock", "./d.lock", "*.lock"), ["d.lock"]);
});

Deno.test("a pattern follows links, without looping, and checks each real file once", unixOnly, async () => {
  using folder = withPins("s/a/d.lock", "shared/d.lock", "*.lock", "plain.lock");
  for (const [link, target] of [["s/b", "../shared"], ["s/c", "a"], ["s/a/up", ".."]]) {
    Deno.symlinkSync(target, folder.at(link));
  }
  for (const pattern of ["s/*/d.lock", "s/**/d.lock"]) {
    assert.deepEqual(await checked(folder, pattern), ["s/a/d.lock", "s/b/d.lock"]);
  }
  assert.deepEqual(await checked(folder, "*.lock"), ["*.lock"]);

  // Every folder has four links to the next, as in a package manager's store: 4 ** 20 ways down.
  for (let depth = 0; depth <= 20; depth++) Deno.mkdirSync(folder.at(`store/${depth}`), { recursive: true });
  for (let depth = 0; depth < 20; depth++) {
    for (const name of "wxyz") Deno.symlinkSync(`../${depth + 1}`, folder.at(`store/${depth}/${name}`));
  }
  assert.deepEqual(await checked(folder, "**/plain.lock"), ["plain.lock"]);
});

Deno.test("a pattern that might miss a file is refused before any request, whatever else matches", async () => {
  using folder = withPins("s/a/d.lock");
  const record = recordWith();
  async function refused(pattern, says) {
    for (const command of [["verify"], ["pin", "--refresh", "--accept-all"]]) {
      fails(await folder.run([...command, "s/a/d.lock", pattern], { record }), 2, says);
    }
  }
  await refused("apps/*/d.lock", /No file matches "apps/);
  await refused("s/*", /No file matches/);
  await refused("s/{a,b}/*", /Only \* and \*\* are wildcards/);
  mock.method(Deno, "readDirSync", () => {
    throw new Deno.errors.PermissionDenied("Permission denied (os error 13)");
  });
  await refused("s/*/d.lock", /Cannot read s\/: Permission denied/).finally(() => mock.restoreAll());
  if (!isWindows) {
    for (const link of ["s/gone", "s/a/e.lock"]) Deno.symlinkSync("nowhere", folder.at(link));
    await refused("s/*/d.lock", /s\/gone is a broken link/);
    await refused("s/gone/*", /s\/gone\/ is a broken link/);
    await refused("s/a/*.lock", /e\.lock is a broken link/);
  }
  assert.equal(record.seen.length, 0);
});

Deno.test("the limits are for all the files of a run together", async () => {
  const many = Array.from({ length: 201 }, (_, n) => `many/${n}`);
  using folder = withPins(...many);
  const record = recordWith();
  fails(await folder.run(["pin", "--refresh", "many/*"], { record }), 2, /limit of 200 files/);
  for (
    const [text, says] of [[PIN.repeat(5001), /b:5000.*10,000 pins/], [
      PIN + "\n".repeat(1e5),
      /200,000 lines/,
    ], [PIN + " ".repeat(17 << 20), /32 MiB.*at b/]]
  ) {
    for (const name of ["a", "b"]) folder.write(name, text);
    fails(await folder.run(["verify", "a", "b"], { record }), 2, says);
  }
  // Few characters, but many bytes: saving the part that was read would lose the rest.
  folder.write("a", `# ${"決".repeat(1 << 20)}\n`.repeat(11) + PIN);
  fails(await folder.run(["pin", "new", "--file", "a"], { record }), 2, /32 MiB.*at a/);
  assert.equal(record.seen.length, 0);
  assert.equal((await checked(folder, "many/*")).length, 201);
});

Deno.test("a folder that cannot be entered is refused, though the pattern matches in others", async () => {
  using folder = withPins("s/a/d.lock", "s/private/d.lock");
  const { statSync } = Deno;
  for (const name of ["statSync", "lstatSync"]) {
    mock.method(Deno, name, (path) => {
      if (/private.d\.lock/.test(path)) throw new Deno.errors.PermissionDenied("Permission denied");
      return statSync(path);
    });
  }
  const printed = await folder.run(["verify", "s/*/d.lock"], { record: recordWith() }).finally(() =>
    mock.restoreAll()
  );
  fails(printed, 2, /s\/private\/d\.lock: Permission denied/);
});

Deno.test(
  "services that link to each other are each checked once, under their own name",
  unixOnly,
  async () => {
    const services = Array.from({ length: 30 }, (_, n) => `s${n + 10}`);
    using folder = withPins(...services.map((name) => `${name}/d.lock`));
    for (const from of services) {
      Deno.mkdirSync(folder.at(`${from}/node_modules`));
      for (const to of services) Deno.symlinkSync(`../../${to}`, folder.at(`${from}/node_modules/${to}`));
    }
    assert.deepEqual((await checked(folder, "**/d.lock")).sort(), services.map((name) => `${name}/d.lock`));
  },
);

Deno.test("a folder whose name is not UTF-8 is refused", { ignore: Deno.build.os !== "linux" }, async () => {
  using folder = withPins("s/a/d.lock");
  exits(await bash(`cp -r s/a $'s/caf\\xe9'`, { cwd: folder.path }), 0);
  fails(await folder.run(["verify", "s/*/d.lock"], { record: recordWith() }), 2, /not UTF-8/);
});

Deno.test("adding a pin takes no pattern, since a file of that name would hide the pattern's files", async () => {
  using folder = withPins("a.lock");
  fails(
    await folder.run(["pin", "q", "--file", "*.lock"], { record: recordWith() }),
    2,
    /one file, not a pattern/,
  );
  assert.deepEqual(folder.names(), ["a.lock"]);
});
