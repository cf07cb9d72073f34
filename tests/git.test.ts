/** The gate sees a repository as its user's git does, and refuses a pin file that CI would never see. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { FROM_SOURCE_WITH_FILES } from "../scripts/shell.ts";
import { folderWith, isWindows } from "./support/folder.ts";
import { pins, shell } from "./support/hook.ts";
import { pin2Of, recordWith, replacing, serverWith } from "./support/pins.ts";
import { exits, fails, homeAt, run } from "./support/process.ts";
import { repositoryWith } from "./support/repository.ts";
import { toLines } from "./support/samples.ts";

const PIN = pins("q");
const unixOnly = { ignore: isWindows };
const linuxOnly = { ignore: Deno.build.os !== "linux" };
const inProcess = (dir, ...args) => dir.run(args, { record: recordWith() });

async function refusedEverywhere(dir, says, from = ".") {
  const record = recordWith();
  const stdin = JSON.stringify({ ...shell("git push"), cwd: dir.at(from) });
  for (const args of [["verify", "."], ["pin", "--refresh", "."], ["hook"]]) {
    fails(await dir.run(args, { record, stdin, folder: dir.at(from) }), 2, says);
    if (args[0] !== "hook") assert.equal(record.seen.length, 0);
  }
}

Deno.test("git has the user's home, or with no permission for it, an empty one", unixOnly, async () => {
  using home = folderWith({ ".gitconfig": "[core]\nexcludesFile = ~/ignore\n", ignore: "scratch/\n" });
  using dir = repositoryWith({ "decisions.lock": PIN });
  using server = serverWith();
  dir.git("config", "core.hooksPath", "~/.hooks");
  dir.git("config", "include.path", "~/absent");
  const start = (program) =>
    run(["verify", "."], { program, cwd: dir.path, env: { ...server.env, ...homeAt(home.path) } });
  const withoutHome = FROM_SOURCE_WITH_FILES.filter((word) => !word.includes("homedir"));
  exits(await start(withoutHome), 0);
  dir.write("scratch/decisions.lock", "stale\n");
  exits(await start(FROM_SOURCE_WITH_FILES), 0);
  fails(await start(withoutHome), 2, /scratch/);
});

Deno.test("an untracked pin file that a rule for lock files ignores is refused, above or below", async () => {
  for (const rule of ["*.lock", "**/*.lock", "*lock", "pay/*.lock"]) {
    using dir = repositoryWith({ ".gitignore": `dist\n${rule}\n`, "pay/api/a.ts": "" });
    fails(await inProcess(dir, "pin", "q", "--file", "pay/decisions.lock"), 2, /!decisions\.lock/);
    assert.ok(!existsSync(dir.at("pay/decisions.lock")));
    exits(await inProcess(dir, "pin", "q", "--file", "pay/other.lock"), 0);

    dir.write("pay/decisions.lock", PIN);
    for (const from of [".", "pay/api"]) {
      await refusedEverywhere(dir, /\.gitignore:2[^]*!decisions\.lock/, from);
    }
    exits(await inProcess(dir, "verify", "pay/decisions.lock"), 0);
    dir.git("add", "--force", "pay/decisions.lock");
    exits(await inProcess(dir, "verify", "."), 0);
    Deno.removeSync(dir.at("pay/decisions.lock"));
    exits(await inProcess(dir, "pin", "q", "--file", "pay/decisions.lock"), 0);
  }
});

Deno.test("for a rule that only this user has, the advice is a line that the team gets too", async () => {
  using dir = repositoryWith();
  dir.write(".git/info/exclude", "*.lock\n");
  dir.write("decisions.lock", PIN);
  await refusedEverywhere(dir, /info\/exclude:1.*!decisions\.lock to the repository's \.gitignore/s);
  dir.write(".gitignore", "!decisions.lock\n");
  exits(await inProcess(dir, "verify", "."), 0);
});

Deno.test("any other rule is a choice, and pin saves if git fails", async () => {
  for (
    const rules of ["decisions.lock", "pay/*", "*.lock\n!decisions.lock", "*\n!*/\n!*.lock", "*.lock\npay/"]
  ) {
    using dir = repositoryWith({ ".gitignore": `${rules}\n`, "pay/a.ts": "" });
    exits(await inProcess(dir, "pin", "q", "--file", "pay/decisions.lock"), 0);
    exits(await inProcess(dir, "verify", "pay"), 0);
  }
  using broken = repositoryWith({ ".gitignore": "*.lock\n" });
  broken.write(".git/config", "[broken");
  exits(await inProcess(broken, "pin", "q", "--file", "decisions.lock"), 0);
});

Deno.test("a superproject's ignore rules do not apply inside its submodule", async () => {
  using library = repositoryWith({ "a/decisions.lock": PIN });
  using dir = repositoryWith({ ".gitignore": "*.lock\n" });
  dir.git("submodule", "add", library.path, "libs/pay");
  exits(await inProcess(dir, "verify", "libs/pay"), 0);
  dir.write("libs/decisions.lock", PIN);
  await refusedEverywhere(dir, /!decisions\.lock/, "libs/pay");
});

Deno.test("a pin file in another letter case is refused unless it is named", linuxOnly, async () => {
  using dir = repositoryWith({ "Decisions.lock": PIN, "pay/a.ts": "", ".gitignore": "*.LOCK\n" });
  for (const from of [".", "pay"]) await refusedEverywhere(dir, /Decisions\.lock.*git mv/s, from);
  assert.match(exits(await inProcess(dir, "verify", ".", "Decisions.lock"), 0).stdout, /1 pin checked/);
  dir.git("mv", "Decisions.lock", "decisions.lock");

  dir.write("pay/DECISIONS.LOCK", PIN);
  await refusedEverywhere(dir, /Rename it to decisions\.lock(?! with)/);
  dir.write("pay/decisions.lock", PIN);
  await refusedEverywhere(dir, /Move its pins/);
});

Deno.test("a clone with no blobs starts no program and downloads nothing", unixOnly, async () => {
  using origin = repositoryWith({ ".gitignore": "dist\n", "pay/decisions.lock": PIN, "web/a.ts": "a" });
  origin.git("config", "uploadpack.allowFilter", "true");
  using dir = folderWith();
  const inClone = (...args) => origin.git("-C", dir.path, ...args);
  inClone("clone", "--filter=blob:none", "--no-checkout", `file://${origin.path}`, ".");
  inClone("sparse-checkout", "set", "--no-cone", "decisions.lock");
  inClone("checkout", "main");
  inClone("config", "protocol.file.allow", "always");
  inClone("config", "remote.origin.uploadpack", `: >${dir.at("started")}; git-upload-pack`);
  dir.write("new/decisions.lock", PIN);
  assert.match(exits(await inProcess(dir, "verify", "."), 0).stdout, /2 pins checked/);

  // A sparse index has no entry for a file that is left out, so git needs its tree.
  inClone("sparse-checkout", "set", "--cone", "--sparse-index", "new");
  const pack = dir.at(".git/objects/pack");
  Deno.renameSync(pack, `${pack}ed`);
  if (existsSync(dir.at("started"))) Deno.removeSync(dir.at("started"));
  fails(await inProcess(dir, "verify", "."), 2, /git failed/);
  assert.ok(!existsSync(dir.at("started")));
});

Deno.test("git is given up at the deadline, or else at the timeout", unixOnly, async () => {
  using dir = repositoryWith({ "decisions.lock": PIN });
  dir.write("bin/git", "#!/bin/sh\nexec /bin/sleep 600\n");
  Deno.chmodSync(dir.at("bin/git"), 0o755);
  const start = (...args) =>
    run(args, { program: FROM_SOURCE_WITH_FILES, cwd: dir.path, env: { PATH: dir.at("bin") } });
  fails(await start("verify", ".", "--deadline=0.2", "--timeout=600"), 2, /in time.*--deadline/s);
  fails(await start("pin", "--refresh", ".", "--timeout=0.2"), 2, /in time.*--timeout/s);
});

Deno.test(
  "from a subfolder, a refresh needs write access only to the files that it changes",
  unixOnly,
  async () => {
    const old = toLines([pin2Of("old", "Old.")]);
    using dir = repositoryWith({ "decisions.lock": PIN, "pay/decisions.lock": old });
    using server = serverWith({ old: replacing("Old.") });
    const program = FROM_SOURCE_WITH_FILES.map((word) => word.replace("--allow-read=.", "--allow-read=/"));
    const refresh = () =>
      run(["pin", "--refresh", "--accept-all", "."], { program, cwd: dir.at("pay"), env: server.env });
    exits(await refresh(), 0);

    for (const name of ["decisions.lock", "pay/decisions.lock"]) dir.write(name, old);
    fails(await refresh(), 1, RegExp(`run the command in ${Deno.realPathSync(dir.path)}`));
    assert.deepEqual([dir.read("decisions.lock"), dir.read("pay/decisions.lock")], [old, pins("old")]);
  },
);

Deno.test(
  "a warning from git is no failure, with or without a rule that ignores the pin file",
  unixOnly,
  async () => {
    using dir = repositoryWith({ "shared-ignore": "dist\n" });
    dir.git("config", "core.fsyncObjectFiles", "true");
    Deno.symlinkSync("shared-ignore", dir.at(".gitignore"));
    dir.write("decisions.lock", PIN);
    assert.match(exits(await inProcess(dir, "verify", "."), 0).stdout, /1 pin checked/);
    const stdin = JSON.stringify({ ...shell("git push"), cwd: dir.path });
    exits(await dir.run(["hook"], { record: recordWith(), stdin }), 0);
    dir.write(".git/info/exclude", "*.lock\n");
    await refusedEverywhere(dir, /Git ignores decisions\.lock/);
  },
);

Deno.test("a git that fails with the exit code for no match has still failed", unixOnly, async () => {
  using dir = repositoryWith({ ".gitignore": "*.lock\n" });
  dir.write("decisions.lock", PIN);
  for (const complaint of ["", "echo 'warning: no licence' >&2;"]) {
    const rest = `PATH='${Deno.env.get("PATH")}' exec git "$@"`;
    dir.write("bin/git", `#!/bin/sh\ncase "$*" in *check-ignore*) ${complaint} exit 1 ;; esac\n${rest}\n`);
    Deno.chmodSync(dir.at("bin/git"), 0o755);
    const options = { program: FROM_SOURCE_WITH_FILES, cwd: dir.path, env: { PATH: dir.at("bin") } };
    fails(await run(["verify", "."], options), 2, /git failed/);
  }
});

Deno.test("a .gitmodules that is not a regular file lists no submodule", unixOnly, async () => {
  const masks = [
    (path) => Deno.symlinkSync("/dev/null", path),
    Deno.mkdirSync,
    (path) => execFileSync("mkfifo", [path]),
  ];
  for (const mask of masks) {
    using dir = repositoryWith({ "decisions.lock": PIN });
    mask(dir.at(".gitmodules"));
    assert.match(exits(await inProcess(dir, "verify", "."), 0).stdout, /1 pin checked/);
  }
});

Deno.test("pin warns if git ignores the file that it creates, and names the rule", async () => {
  using dir = repositoryWith({ ".gitignore": "lib/\n*.pins\n!kept.pins\n", "lib/a.py": "", "src/a.py": "" });
  const warningFor = async (name) =>
    exits(await inProcess(dir, "pin", "q", "--file", name), 0).stderr.match(/Warning: (.*)/)?.[1];
  assert.match(
    await warningFor("lib/decisions.lock"),
    /ignores .*"lib\/" at \.gitignore:1, so CI would never/,
  );
  assert.match(await warningFor("src/team.pins"), /"\*\.pins" at \.gitignore:2/);
  for (const name of ["src/decisions.lock", "kept.pins"]) assert.equal(await warningFor(name), undefined);

  dir.git("add", "--force", "src/team.pins");
  Deno.removeSync(dir.at("src/team.pins"));
  assert.equal(await warningFor("src/team.pins"), undefined);
});
