/** The hook follows the agent's checkout, with git or without. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { mock } from "node:test";
import { FROM_SOURCE_WITH_FILES } from "../scripts/shell.ts";
import { folderWith, isWindows } from "./support/folder.ts";
import { allows, BILLING, contextOf, pins, project, RESULTS, shell, START } from "./support/hook.ts";
import { serverWith } from "./support/pins.ts";
import { exits, fails, homeAt, run } from "./support/process.ts";
import { repositoryWith } from "./support/repository.ts";

const unixOnly = { ignore: isWindows };
const after = (command, hook_event_name = "PostToolUse") => ({ ...shell(command), hook_event_name });
const ANYWHERE = FROM_SOURCE_WITH_FILES.map((word) => word.replace("--allow-read=.", "--allow-read"));

function setAge(dir, name, minutes) {
  const time = new Date(Date.now() - minutes * 60_000);
  Deno.utimeSync(dir.at(name), time, time);
}
const breakGit = (dir) => dir.write(".git/index", "broken");
const removeGit = (dir) => rmSync(dir.at(".git"), { recursive: true });
function addFolders(dir, amount) {
  for (let n = 0; n < amount; n++) Deno.mkdirSync(dir.at(`many/${n}`), { recursive: true });
}

Deno.test("after a pull, the agent is given the pin files of the last 10 minutes, and no others", async () => {
  using dir = project(BILLING);
  for (const name of ["decisions.lock", "services/search/decisions.lock", ...Object.keys(BILLING)]) {
    setAge(dir, name, 11);
  }
  allows(await dir.hook(after("git pull")));
  rmSync(dir.at("services/search/decisions.lock"));
  allows(await dir.hook(after("git pull")));
  setAge(dir, "services/billing/decisions.lock", 9);
  allows(await dir.hook(after("git status")));
  assert.deepEqual(dir.asked(), []);

  for (const name of ["PostToolUse", "PostToolUseFailure", "AfterTool"]) {
    const printed = await dir.hook(after("git pull", name));
    assert.equal(JSON.parse(printed.stdout).hookSpecificOutput.hookEventName, name);
    assert.equal(JSON.parse(printed.stdout).additional_context, undefined);
    assert.match(contextOf(printed), /they replace it, and your work so far may conflict[^]*Stop billing/);
    assert.deepEqual(dir.asked(), ["billing"]);
  }
  for (const name of ["postToolUse", "postToolUseFailure"]) {
    const event = { ...after("git pull", name), tool_name: "Shell", cwd: "", workspace_roots: [dir.path] };
    assert.match(JSON.parse(exits(await dir.hook(event), 0).stdout).additional_context, /Stop billing/);
  }
  dir.write("services/billing/decisions.lock", `<<<<<<< HEAD\n${pins("billing")}`);
  assert.match(contextOf(await dir.hook(after("git rebase main"))), /tell the user.*merge-conflict/);
});

Deno.test("after a tool, no failure is a block", async () => {
  using dir = project();
  const start = (event, args = []) =>
    run(["hook", ...args], { program: FROM_SOURCE_WITH_FILES, cwd: dir.path, stdin: JSON.stringify(event) });
  const failures = [[{}, ["--no-such-flag"]], [{ cwd: "x".repeat(5000) }], [{
    tool_input: 7,
  }], [{}]];
  for (const [fields, args] of failures) {
    exits(await start({ ...shell("git pull && git push"), ...fields }, args), 2);
    exits(await start({ ...after("git pull && git push"), ...fields }, args), 0);
  }
});

Deno.test("a failure of git matters only where something may be pinned", async () => {
  using bare = repositoryWith({ "a.ts": "" });
  using dir = project(BILLING);
  const inBare = (command) => dir.hook({ ...shell(command), cwd: bare.path });
  bare.git("init", "clone");
  bare.write("clone/decisions.lock", pins("billing"));
  bare.write("node_modules/a/decisions.lock", pins("billing"));
  breakGit(bare);
  allows(await inBare("git push"));
  fails(await inBare(`git push && cd "${dir.path}" && git push`), 2, /Stop billing/);

  bare.write("deep/er/Decisions.lock", pins("billing"));
  fails(await inBare("git push"), 2, /git failed[^]*Stop billing/);
  rmSync(bare.at("deep"), { recursive: true });
  addFolders(bare, 5000);
  fails(await inBare("git push"), 2, /git failed/);
});

Deno.test("a failure of git matters in a submodule that a pin above it governs", async () => {
  using library = repositoryWith();
  using dir = project();
  dir.git("submodule", "add", library.path, "library");
  breakGit(dir);
  fails(await dir.hook({ ...shell("git push"), cwd: dir.at("library") }), 2, /git failed/);
});

Deno.test("a folder that cannot be searched blocks a command", unixOnly, async () => {
  using dir = repositoryWith();
  using pinned = project();
  Deno.symlinkSync("loop", dir.at("loop"));
  fails(await pinned.hook({ ...shell("git push"), cwd: dir.at("loop") }), 2, /Cannot read .*loop/);
  dir.write("closed/a", "");
  Deno.symlinkSync(".git", dir.at("closed/.git"));
  allows(await pinned.hook({ ...shell("./deploy loop/a closed/a"), cwd: dir.path }));
});

Deno.test("a pin file that was found is not read unless it is a regular file", unixOnly, async () => {
  using dir = project();
  rmSync(dir.at("decisions.lock"));
  Deno.symlinkSync("/dev/null", dir.at("decisions.lock"));
  fails(await dir.hook(shell("git push")), 2, /not a regular file/);
  fails(await dir.run(["verify", "."], { record: dir.record }), 2, /not a regular file/);
  rmSync(dir.at("decisions.lock"));
  execFileSync("mkfifo", [dir.at("decisions.lock")]);
  fails(await dir.hook(shell("git push")), 2, /not a regular file/);
});

Deno.test("outside a work tree, the pins below count if there is one in or above the folder", async () => {
  using dir = project(BILLING);
  removeGit(dir);
  fails(await dir.hook(shell("./deploy")), 2, /Stop billing/);
  assert.match(contextOf(await dir.hook({ ...START, cwd: dir.at("services") })), /Stop billing/);
  allows(await dir.hook({ ...shell("./deploy"), cwd: dir.at("services/search") }));

  Deno.mkdirSync(dir.at("services/billing/.git"));
  fails(await dir.hook(shell("./deploy")), 2, /Stop billing/);
  const { readDirSync } = Deno;
  const denied = mock.method(Deno, "readDirSync", (path) => {
    if (path.endsWith("billing")) throw new Deno.errors.PermissionDenied();
    return readDirSync(path);
  });
  fails(await dir.hook(shell("./deploy")).finally(() => denied.mock.restore()), 2, /billing cannot be read/);

  dir.git("init", "services/billing");
  allows(await dir.hook(shell("./deploy")));
  addFolders(dir, 5000);
  fails(await dir.hook(shell("./deploy")), 2, /over 5,000 folders/);
  rmSync(dir.at("decisions.lock"));
  allows(await dir.hook(shell("./deploy")));
});

Deno.test("the home, and the paths of a shipping part, lead to their repository", unixOnly, async () => {
  using dir = project({ ...BILLING, "k8s/web.yaml": "" });
  using home = folderWith();
  using server = serverWith(RESULTS);
  Deno.symlinkSync(dir.path, home.at("shop"));
  const start = (command, args = []) =>
    run(["hook", ...args], {
      program: ANYWHERE,
      cwd: home.path,
      env: { ...server.env, ...homeAt(home.path) },
      stdin: JSON.stringify(shell(command)),
    });
  for (
    const command of [
      "cd ~/shop && git push",
      'git -C "$HOME/shop" push',
      "kubectl apply -f shop/k8s/web.yaml",
    ]
  ) {
    fails(await start(command), 2, /Stop billing/);
  }
  fails(await start("ship shop/k8s", ["--guard=^ship"]), 2, /Stop billing/);
  allows(await start("cat shop/k8s/web.yaml && kubectl apply -f /dev/stdin -f /proc/self/fd/0"));
});

Deno.test("a copy of a pin file is allowed unless it could become a pin file", async () => {
  using dir = project();
  allows(await dir.hook(shell("cp decisions.lock backup")));
  for (const target of ["services", "new/", "$TARGET"]) {
    fails(await dir.hook(shell(`cp decisions.lock ${target}`)), 2, /only a person/);
  }
  fails(await dir.hook(shell("cd services && cp ../decisions.lock search")), 2, /only a person/);
});
