/** A folder stands for its pin files, and none of them is left out in silence. */
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join, posix } from "node:path";
import { mock } from "node:test";
import { FROM_SOURCE_WITH_FILES } from "../scripts/shell.ts";
import { folderWith, isWindows } from "./support/folder.ts";
import { AT_A_TERMINAL, pin2Of, recordWith, replacing, serverWith } from "./support/pins.ts";
import { bash, exits, fails, run } from "./support/process.ts";
import { repositoryWith } from "./support/repository.ts";
import { found, jsonLines, SEEDED, toLines } from "./support/samples.ts";

const PIN = toLines([pin2Of("q")]);
const unixOnly = { ignore: isWindows };
const fileIn = (folder) => posix.join(folder, "decisions.lock");
const pinsIn = (...folders) => Object.fromEntries(folders.map((folder) => [fileIn(folder), PIN]));

const verify = (dir, args, from = ".") =>
  dir.run(["verify", "--json", ...args], { record: recordWith(), folder: dir.at(from) });
const foldersIn = (printed) => jsonLines(exits(printed, 0).stdout).map(({ file }) => posix.dirname(file));
const checked = async (...args) => foldersIn(await verify(...args));

async function refused(dir, args, says, scene) {
  const record = recordWith();
  for (const command of [["verify"], ["pin", "--refresh", "--accept-all"]]) {
    fails(await dir.run([...command, ...args], { record, ...scene }), 2, says);
  }
  assert.equal(record.seen.length, 0);
}

Deno.test("a folder has the pin files above and below it, each once, named from the current folder", async () => {
  using dir = repositoryWith(pinsIn(".", "a", "a/deep/er", "ab", "[id]", "é 決"));
  for (const folder of ["a/new", "[id]/new", "i/new"]) dir.write(fileIn(folder), PIN);
  assert.deepEqual(await checked(dir, ["a"]), [".", "a", "a/deep/er", "a/new"]);
  assert.deepEqual(await checked(dir, ["a/deep/", dir.at("a/deep"), "decisions.lock"]), [
    ".",
    "a",
    "a/deep/er",
  ]);
  assert.deepEqual(await checked(dir, [".", "../../é 決"], "a/deep"), ["../..", "..", "er", "../../é 決"]);
  assert.deepEqual(await checked(dir, ["[id]"]), [".", "[id]", "[id]/new"]);
  assert.equal((await checked(dir, ["."])).length, 9);
});

Deno.test("ignored folders, nested clones and nested work trees count only when they are named", async () => {
  using dir = repositoryWith({
    ...pinsIn("."),
    ".gitignore": "decisions.lock\nbuild\n",
    "empty/.git/other": "",
  });
  for (const folder of ["new", "empty", "build", "build/deeper", "clone"]) dir.write(fileIn(folder), PIN);
  dir.git("init", "clone");
  dir.git("worktree", "add", "tree");
  dir.write(fileIn("tree/x"), PIN);
  assert.deepEqual(await checked(dir, ["."]), [".", "empty", "new"]);
  assert.deepEqual(await checked(dir, ["build"]), [".", "build"]);
  assert.deepEqual(await checked(dir, ["empty"]), [".", "empty"]);
  assert.deepEqual(await checked(dir, ["clone"]), ["clone"]);
  assert.deepEqual(await checked(dir, ["tree"]), ["tree/x"]);
});

Deno.test(
  "a link to a folder is entered only when it is named, and a broken pin link is refused",
  unixOnly,
  async () => {
    using dir = repositoryWith({ ...pinsIn("services", "shared", "shared/pay"), "web/a.ts": "" });
    using outside = folderWith(pinsIn("."));
    Deno.symlinkSync("../shared/pay", dir.at("services/pay"));
    Deno.symlinkSync(outside.path, dir.at("outside"));
    Deno.symlinkSync("nowhere", dir.at("out"));
    Deno.symlinkSync("../shared/decisions.lock", dir.at(fileIn("web")));
    assert.deepEqual(await checked(dir, ["."]), ["services", "shared", "shared/pay"]);
    assert.deepEqual((await checked(dir, ["services/pay"])).sort(), ["services", "shared", "shared/pay"]);
    Deno.symlinkSync("nowhere", dir.at("decisions.lock"));
    await refused(dir, ["web"], /decisions\.lock: it is a broken link/);
  },
);

Deno.test("a missing pin file is refused only for a folder that it governs, or that has it", async () => {
  using dir = repositoryWith({ ...pinsIn(".", "a", "pay", "pay/api"), "pay/web/a.ts": "" });
  Deno.removeSync(dir.at(fileIn("pay")));
  for (const folder of [".", "pay/web"]) {
    await refused(dir, [folder], /pay\/decisions\.lock was deleted.*\n.*git restore.*name other folders/);
  }
  assert.deepEqual(await checked(dir, ["a"]), [".", "a"]);
  dir.git("restore", ".");
  for (const mode of ["--sparse-index", "--no-sparse-index"]) {
    dir.git("sparse-checkout", "set", "--cone", mode, "a");
    await refused(dir, ["."], /outside this sparse checkout, and 1 more file.*\n.*sparse-checkout add/);
    await refused(dir, ["pay"], /does not exist\n.*sparse checkout/);
    assert.deepEqual(await checked(dir, ["a"]), [".", "a"]);
  }
  dir.git("sparse-checkout", "set", "--no-cone", "/a/");
  await refused(dir, ["a"], /^Error: decisions\.lock is outside/);
});

Deno.test("a submodule is left out aloud, and has the pins above it when it is named", async () => {
  using service = repositoryWith(pinsIn(".", "api"));
  using dir = repositoryWith(pinsIn(".", "web"));
  dir.git("submodule", "add", service.path, "libs/pay #1");
  dir.commit();
  const record = recordWith();
  async function reports() {
    for (
      const args of [["verify"], ["verify", "--json"], ["verify", "--format=junit"], ["pin", "--refresh"]]
    ) {
      const { stdout, stderr } = exits(await dir.run([...args, "."], { record }), 0);
      assert.match(stdout + stderr, /Left out: libs\/pay #1\n/);
    }
    assert.match(
      (await dir.run(["verify", "--format=markdown", "."], { record })).stdout,
      /Left out: `libs\/pay #1`/,
    );
  }
  await reports();
  assert.deepEqual(await checked(dir, ["."], "libs/pay #1/api"), ["../../..", "..", "."]);
  for (const args of [[".", "libs/pay #1"], ["web"]]) assert.equal((await verify(dir, args)).stderr, "");

  dir.git("submodule", "deinit", "--all");
  await reports();
  await refused(dir, ["libs/pay #1"], /not checked out\n.*git submodule update --init/);
  // Without the list, an empty submodule would pass for an ordinary folder.
  Deno.removeSync(dir.at(".gitmodules"));
  await refused(dir, ["libs/pay #1"], /\.gitmodules was deleted/);
});

Deno.test("a former submodule's entry does not hide the folder that took its place", async () => {
  using dir = repositoryWith({
    ...pinsIn("pay"),
    ".gitmodules": '[submodule "pay"]\r\n\tpath = pay/ # old\r\n',
  });
  for (const folder of [".", "pay"]) {
    const printed = await verify(dir, [folder]);
    assert.deepEqual([foldersIn(printed), printed.stderr], [["pay"], ""]);
  }
});

Deno.test("a merge in progress lists each file once", async () => {
  using dir = repositoryWith(pinsIn(".", "a"));
  for (const branch of ["one", "two"]) {
    dir.git("checkout", "-b", branch, "main");
    dir.write(fileIn("a"), `# ${branch}\n${PIN}`);
    dir.commit();
  }
  assert.throws(() => dir.git("merge", "one"));
  await refused(dir, ["."], /a\/decisions\.lock:1.*merge-conflict/);
  dir.write(fileIn("a"), PIN);
  assert.deepEqual(await checked(dir, ["."]), [".", "a"]);
});

Deno.test("no pin file, no repository, a broken index and a pattern are each refused, with the way out", async () => {
  using dir = repositoryWith({ ...pinsIn("a"), "b/x.ts": "" });
  await refused(dir, ["a", "b"], /no pin file .* the folder b\n.*decisionscope pin QUESTION/);
  await refused(dir, ["a", "*/decisions.lock"], /is a pattern.*\n.*decisionscope verify \./);
  await refused(dir, [], /no pin.*\n.*decisionscope verify \./);
  dir.write(fileIn("b"), "# none\n");
  await refused(dir, ["."], /b\/decisions\.lock has no pin.*\n.*git rm/);
  dir.write(".git/index", "garbage");
  await refused(dir, ["a"], /git failed .*index.*\n.*git ls-files.*name the pin files/);
  assert.deepEqual(await checked(dir, [fileIn("a")]), ["a"]);
  Deno.removeSync(dir.at(".git"), { recursive: true });
  await refused(dir, ["a"], /not in a git work tree\nName the files/);
});

Deno.test("a folder above that cannot be examined is refused, since it may have a pin file", async () => {
  using dir = repositoryWith(pinsIn("a/b"));
  const { lstatSync } = Deno;
  mock.method(Deno, "lstatSync", (path) => {
    if (path === dir.at(fileIn("a"))) throw new Deno.errors.PermissionDenied("Permission denied");
    return lstatSync(path);
  });
  await refused(dir, ["a/b"], /a.decisions\.lock: Permission denied/).finally(() => mock.restoreAll());
});

Deno.test("a folder whose name is not UTF-8 is refused", { ignore: Deno.build.os !== "linux" }, async () => {
  using dir = repositoryWith(pinsIn("a"));
  exits(await bash(`cp -r a $'caf\\xe9'`, { cwd: dir.path }), 0);
  await refused(dir, ["."], /not UTF-8/);
});

Deno.test("a missing git or permission is named, and a file needs neither", async () => {
  using dir = repositoryWith(pinsIn(".", "a"));
  using server = serverWith();
  const without = (flag) => FROM_SOURCE_WITH_FILES.filter((word) => word !== flag);
  const start = (operand, { env, ...options }) =>
    run(["verify", operand], {
      program: FROM_SOURCE_WITH_FILES,
      cwd: dir.path,
      env: { ...server.env, ...env },
      ...options,
    });

  exits(
    await start(".", { env: { GIT_DIR: "nowhere", GIT_INDEX_FILE: "nowhere", LD_LIBRARY_PATH: "nowhere" } }),
    0,
  );
  for (
    const [options, code, says] of [
      [{ env: { PATH: dir.path } }, 2, /git is not on the PATH\nInstall git/],
      [{ program: without("--allow-run=git") }, 1, /--allow-run=git/],
      [{ cwd: dir.at("a") }, 1, /--allow-read with no folder/],
    ]
  ) {
    fails(await start(".", options), code, says);
    exits(await start("decisions.lock", options), 0);
  }
});

Deno.test(
  "git gets none of the variables, and the repository's settings start no program",
  unixOnly,
  async () => {
    using dir = repositoryWith(pinsIn("."));
    using server = serverWith();
    const script = (name, text) =>
      Deno.writeTextFileSync(dir.at(name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
    const start = (env) =>
      run(["verify", "."], {
        program: FROM_SOURCE_WITH_FILES,
        cwd: dir.path,
        env: { ...server.env, ...env },
      });

    script("monitor", `: > "${dir.at("started")}"`);
    dir.git("config", "core.fsmonitor", dir.at("monitor"));
    exits(await start(), 0);
    assert.ok(!existsSync(dir.at("started")));

    script("git", `export -p > "${dir.at("variables")}"; exit 9`);
    fails(await start({ PATH: dir.path }), 2, /git failed \(exit code 9\)/);
    assert.doesNotMatch(dir.read("variables"), /RITHMO|PATH=/);
  },
);

Deno.test("on a terminal there is no file to type, and pipes work as before", async () => {
  using dir = repositoryWith(pinsIn("a"));
  const record = recordWith();
  assert.equal(
    exits(await dir.run(["pin", "new"], { record, terminals: AT_A_TERMINAL }), 0).stdout,
    toLines([pin2Of("new")]),
  );
  assert.ok(!existsSync(dir.at("decisions.lock")));
  const { stdout, stderr } = exits(await dir.run(["pin", "new"], { record, terminals: ["stdout"] }), 0);
  assert.deepEqual([stdout, dir.read("decisions.lock")], ["", toLines([pin2Of("new")])]);
  assert.match(stderr, /\[decisions\.lock\][^]*Owner │ Amara\n.*Decided │ 2026-02-10\n.*Source │ slack/);

  assert.match(
    exits(await dir.run(["verify"], { record, terminals: ["stdin"] }), 0).stdout,
    /2 pins checked/,
  );
  assert.match(
    exits(await dir.run(["verify"], { record, terminals: ["stdout"], stdin: PIN }), 0).stdout,
    /1 pin checked/,
  );
  exits(await dir.run(["verify", "--help"], { record, terminals: ["stdin"] }), 0);
  const changed = recordWith({ q: replacing(found.answer, { answer: "No." }) });
  exits(
    await dir.run(["pin", "--refresh"], { record: changed, terminals: AT_A_TERMINAL, replies: ["y"] }),
    0,
  );
  assert.equal(dir.read(fileIn("a")), toLines([pin2Of("q", "No.")]));
});

Deno.test("pin says when verify . will not find the pin", async () => {
  using dir = repositoryWith({ "a/x.ts": "" });
  const noteFor = async (...flags) =>
    exits(await dir.run(["pin", "q", ...flags], { record: recordWith() }), 0).stderr.match(/Note │ (.*)/)
      ?.[1];
  assert.match(await noteFor(), /went to stdout/);
  assert.match(await noteFor("--file", "decision.lock"), /must name this one/);
  assert.equal(await noteFor("--file", "a/decisions.lock"), undefined);
});

Deno.test("the limits are for all the files of a run together", async () => {
  using dir = repositoryWith(pinsIn(...Array.from({ length: 201 }, (_, n) => `many/${n}`)));
  const record = recordWith();
  fails(await dir.run(["pin", "--refresh", "."], { record }), 2, /limit of 200 files/);
  for (
    const [text, says] of [
      [PIN.repeat(5001), /b:5000.*10,000 pins/],
      [PIN + "\n".repeat(1e5), /200,000 lines/],
      [PIN + " ".repeat(17 << 20), /32 MiB.*at b/],
    ]
  ) {
    for (const name of ["a", "b"]) dir.write(name, text);
    fails(await dir.run(["verify", "a", "b"], { record }), 2, says);
  }
  // Few characters, but many bytes: saving the part that was read would lose the rest.
  dir.write("a", `# ${"決".repeat(1 << 20)}\n`.repeat(11) + PIN);
  fails(await dir.run(["pin", "new", "--file", "a"], { record }), 2, /32 MiB.*at a/);
  fails(await dir.run(["pin", "new", "--file", "*.lock"], { record }), 2, /one file, not a pattern/);
  assert.equal(record.seen.length, 0);
  assert.equal((await checked(dir, ["."])).length, 201);
});

Deno.test("verify . checks every tracked pin file, or refuses because one is missing", async () => {
  const name = fc.constantFrom("a", "b", "c d", ".e", "build");
  const folder = fc.array(name, { maxLength: 3 }).map((names) => names.join("/") || ".");
  const step = fc.oneof(
    fc.tuple(fc.constant("move"), name, name),
    fc.tuple(fc.constant("ignore"), fc.oneof(name, fc.constantFrom("*.lock", "*", "decisions.lock"))),
    fc.tuple(fc.constant("sparse"), name, fc.constantFrom("--sparse-index", "--no-cone")),
    fc.tuple(fc.constant("delete"), name),
    fc.tuple(fc.constant("tree")),
  );
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(
      fc.array(folder, { minLength: 1, maxLength: 6 }),
      fc.array(step, { maxLength: 4 }),
      async (folders, steps) => {
        using dir = repositoryWith(pinsIn(...folders));
        let top = dir.path;
        const git = (...args) => dir.git("-C", top, ...args);
        const actions = {
          move: (from, to) => git("mv", "-k", from, from === to ? "moved" : to),
          ignore: (rule) => Deno.writeTextFileSync(join(top, ".gitignore"), `${rule}\n`, { append: true }),
          sparse: (kept, mode) =>
            git("sparse-checkout", "set", ...mode === "--no-cone" ? [mode] : ["--cone", mode], kept),
          delete: (name) => rmSync(join(top, name), { recursive: true, force: true }),
          tree: () => git("worktree", "add", "--detach", "tree") && (top = join(top, "tree")),
        };
        for (const [action, ...args] of steps) actions[action](...args);

        const tracked = git("ls-files", "-z").split("\0").filter(Boolean);
        const printed = await dir.run(["verify", ".", "--json"], { record: recordWith(), folder: top });
        const isWhole = tracked.every((file) => existsSync(join(top, file)));
        outcomes.add(isWhole);
        if (isWhole) assert.deepEqual(foldersIn(printed).map(fileIn).sort(), tracked.sort());
        else fails(printed, 2, /sparse checkout|was deleted/);
      },
    ),
    { ...SEEDED, numRuns: 60 },
  );
  assert.equal(outcomes.size, 2);
});
