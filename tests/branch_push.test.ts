/** A push that names a working branch is judged as an edit is. Any other push is guarded by every pin. */
import assert from "node:assert/strict";
import { FROM_SOURCE_WITH_FILES } from "../scripts/shell.ts";
import { folderWith, isWindows } from "./support/folder.ts";
import { allows, before, BILLING, contextOf, pins, project, RESULTS, shell } from "./support/hook.ts";
import { recordWith, serverWith } from "./support/pins.ts";
import { exits, fails, homeAt, run } from "./support/process.ts";
import { blockOf, BRANCH, goesAhead, isGuarded, PUSH, withBranch } from "./support/pushes.ts";
import { never, status } from "./support/scripted.ts";

Deno.test("a push goes past another folder's changed pin, and the model and the user are told", async () => {
  using dir = withBranch();
  const printed = await dir.hook(shell(PUSH));
  assert.match(
    contextOf(printed),
    /cannot ship until they do[^]*"services\/billing"[^]*Now: "Stop billing\."/,
  );
  assert.doesNotMatch(contextOf(printed), /pushed|Standing|decisionscope pin/);
  const { systemMessage, hookSpecificOutput, ...rest } = JSON.parse(printed.stdout);
  assert.match(systemMessage, /^decisionscope: work in "services\/billing" cannot ship[^\n]*$/);
  assert.deepEqual([Object.keys(hookSpecificOutput), rest], [["hookEventName", "additionalContext"], {}]);
  assert.deepEqual(dir.asked(), ["billing", "root", "search"]);

  const copilot = await dir.hook({ ...shell(PUSH), timestamp: 1 });
  assert.match(JSON.parse(copilot.stdout).additionalContext, /Stop billing/);
  using standing = withBranch({});
  allows(await standing.hook(shell(PUSH)));
});

Deno.test("a push by name goes ahead, whatever else the line does", async () => {
  using dir = withBranch();
  await goesAhead(
    dir,
    `git push -u origin ${BRANCH} 2>&1 | tail -3`,
    `git push fork "${BRANCH}" --set-upstream --force --quiet --verbose --porcelain --no-follow-tags`,
    `${PUSH} -uf --force-with-lease --force-if-includes --force-with-lease=${BRANCH}:abc123`,
    `git -C services -C search push origin ${BRANCH}`,
    `cd services/search && npm test && cd - && /usr/bin/${PUSH}`,
    `pushd services && popd && (cd services/billing) && ${PUSH}`,
    `git add config && git commit -m config && git pull --rebase && ${PUSH}`,
    `${PUSH} && gh pr create --head feat/checkout --title "Deploy faster"`,
    `${PUSH} && cd "$OTHER" && cd absent`,
    `GIT_TERMINAL_PROMPT=0 timeout 60 ${PUSH} || ${PUSH} -f`,
    `bash scripts/test.sh && bash -c '${PUSH}'`,
    ...[
      "git checkout main",
      "git rebase -x 'npm test' origin/main",
      "git co main",
      "gh pr checkout 7",
      "grep -C 3 a b",
      "make -C absent test",
      "git -C services/billing status",
      "ssh build 'ls -l'",
      "sudo sh -c 'apt update'",
      "services/billing/lint.sh",
    ].map((first) => `${first} && ${PUSH}`),
  );
  dir.git("checkout", "--detach");
  await goesAhead(dir, PUSH);
});

Deno.test("what is checked out does not make a push that of a working branch", async () => {
  using dir = withBranch();
  dir.git("checkout", BRANCH);
  await isGuarded(dir, "git push", "git push origin", "git push -u origin HEAD", "git push origin main");
});

Deno.test("a pin in or above the push's folder blocks it", async () => {
  using dir = withBranch({
    ...BILLING,
    "services/billing/api/a.ts": "",
    "held/decisions.lock": pins("held"),
  });
  await isGuarded(
    dir,
    `cd services/billing/api && ${PUSH}`,
    `git -C services/billing push origin ${BRANCH}`,
    `eval "cd services/billing" && ${PUSH}`,
    `${PUSH} && cd services/billing && ${PUSH}`,
  );
  const inTool = before("run_shell_command", { command: PUSH, dir_path: "services/billing" });
  for (const event of [inTool, { ...shell(PUSH), cwd: dir.at("services/billing") }]) {
    assert.doesNotMatch(fails(await dir.hook(event), 2, /Stop billing/).stderr, /on hold/);
  }
  fails(await dir.hook(shell(`cd held && ${PUSH}`)), 2, /on hold/);
  if (!isWindows) {
    Deno.symlinkSync("services/billing/api", dir.at("link"));
    await isGuarded(dir, `cd link && ${PUSH}`);
  }
  dir.write("decisions.lock", pins("billing"));
  await isGuarded(dir, PUSH);
});

Deno.test("a folder or a repository that the line has left does not count", async () => {
  using dir = withBranch();
  await goesAhead(dir, `cd services/billing && npm test && cd ../search && ${PUSH}`);
  exits(await dir.hook({ ...shell(`cd ../.. && ${PUSH}`), cwd: dir.at("services/billing") }), 0);

  using stopped = project({ "decisions.lock": pins("held") });
  using outside = folderWith();
  for (const { path: cwd } of [stopped, outside]) {
    dir.asked();
    exits(await dir.hook({ ...shell(`cd "${dir.path}" && ${PUSH}`), cwd }), 0);
    assert.deepEqual(dir.asked(), ["billing", "root", "search"]);
  }
  fails(await dir.hook({ ...shell(`cd "${dir.path}" && git push`), cwd: stopped.path }), 2, /on hold/);
  fails(await dir.hook({ ...shell(PUSH), cwd: "", workspace_roots: [dir.path, stopped.path] }), 2, /on hold/);
});

Deno.test("a branch that is named like a folder, a command or a variable is only a branch", async () => {
  using dir = withBranch();
  for (const name of ["services/billing/tidy-up", "fix/config", "fix/deploy", "GIT_DIR-support"]) {
    dir.git("branch", name);
    await goesAhead(dir, `git push origin ${name}`);
  }
});

Deno.test("a line that ships more, or that the team guards, is guarded and gets no reason", async () => {
  using dir = withBranch();
  const lines = [
    [`${PUSH} && gh pr merge`],
    [`${PUSH}; ./deploy`],
    [`${PUSH}; echo 'never closed`],
    [`git subtree push origin ${BRANCH}`],
    [`env -C services ${PUSH}`],
    ...[PUSH, `git -C services push origin ${BRANCH}`, `git \\\npush origin ${BRANCH}`, "git push"]
      .map((command) => [command, "--guard", "git.* push"]),
    [`${PUSH} && make ship`, "--guard", "trial && make"],
  ];
  for (const [command, ...args] of lines) {
    assert.doesNotMatch(await blockOf(dir, command, { args }), /working branch/, command);
  }
  exits(await dir.hook(shell(PUSH), { args: ["--guard", "ship-it"] }), 0);
});

Deno.test("the name of the branch says whether it may ship", async () => {
  using dir = withBranch();
  const working =
    "123-add-export 123-xml Feature/main claude/v2 fix/staging-links ana/résumé vue3_upgrade mainly-docs";
  const longLived =
    "edge 出荷 release/spring Prod-EU gh-pages team_dev api-v2 support/1.4 series/1.x 7-x fixes/1.4";
  const withWord = "main master trunk develop production staging stable hotfix deploy".split(" ")
    .map((word) => `${word}-eu`).join(" ");
  for (const [names, check] of [[working, goesAhead], [longLived, isGuarded], [withWord, isGuarded]]) {
    for (const name of names.split(" ")) {
      dir.git("branch", name);
      await check(dir, `git push origin ${name}`);
    }
  }
});

Deno.test("only a local branch counts, and not the remote's default one", async () => {
  using dir = withBranch();
  dir.git("tag", "spring-launch");
  dir.git("branch", "fix/long/name");
  dir.git("symbolic-ref", "refs/heads/fix/alias", "refs/heads/main");
  for (const name of ["spring-launch", "fix/long", "fix/alias", "fix/Trial", `refs/heads/${BRANCH}`]) {
    assert.match(await blockOf(dir, `git push origin ${name}`), /no local branch named "[^"]+"\./);
  }
  // The ref counts even if its target has been pruned.
  dir.git("symbolic-ref", "refs/remotes/origin/HEAD", `refs/remotes/origin/${BRANCH}`);
  for (const command of [PUSH, `${PUSH} --no-verify`, `cd "$X" && ${PUSH}`, `git push fork x-y; ${PUSH}`]) {
    assert.match(await blockOf(dir, command), /"fix\/trial" is the remote's default branch/);
  }
  await goesAhead(dir, `git push fork ${BRANCH}`, "git push origin fix/long/name");
});

Deno.test("git's settings must send nothing else, and the block names the one that does", async () => {
  using dir = withBranch();
  const plain = dir.read(".git/config");
  async function check(cases) {
    for (const [settings, named] of cases) {
      dir.write(".git/config", `${plain}${settings}\n`);
      const command = `${PUSH} # ${JSON.stringify(settings)}`;
      if (named) assert.ok((await blockOf(dir, command)).includes(`the git setting "${named}"`), settings);
      else await goesAhead(dir, command);
    }
  }
  await check([
    ...["upstream", "tracking"].map((value) => [`[push]\ndefault = ${value}`, "push.default"]),
    ["[push]\ndefault = upstream\ndefault = matching\nautoSetupRemote = true"],
    ...["", "= true", "= yes", "= on", "= 1"].map((on) => [`[push]\nfollowTags ${on}`, "push.followTags"]),
    ...["false", "No", "off", "0"].map((off) => [`[push]\nfollowTags = ${off}`]),
    ["[push]\npushOption = merge_request.auto_merge", "push.pushOption"],
    ['[remote "Other"]\npush = HEAD:refs/heads/main', "remote.Other.push"],
    ['[remote "origin"]\nmirror = true', "remote.origin.mirror"],
    [`[branch "${BRANCH}"]\nremote = prod\n[remote]\npushDefault = prod`],
    ["[submodule]\nrecurse = true\n[push]\nrecurseSubmodules = on-demand"],
  ]);
  dir.write(".gitmodules", '[submodule "a"]\npath = a\n');
  await check([
    ["[submodule]\nrecurse = true", "submodule.recurse"],
    ...["on-demand", "only"].map((on) => [`[push]\nrecurseSubmodules = ${on}`, "push.recurseSubmodules"]),
    ["[push]\nrecurseSubmodules = check"],
  ]);
});

Deno.test(
  "the user's own settings count, so without the home a push is guarded",
  { ignore: isWindows },
  async () => {
    using dir = withBranch();
    using home = folderWith();
    using server = serverWith(RESULTS);
    const push = (program) =>
      run(["hook"], {
        program,
        cwd: dir.path,
        env: { ...server.env, ...homeAt(home.path) },
        stdin: JSON.stringify(shell(PUSH)),
      });
    exits(await push(FROM_SOURCE_WITH_FILES), 0);
    const withoutHome = FROM_SOURCE_WITH_FILES.filter((word) => !word.includes("homedir"));
    fails(await push(withoutHome), 2, /Stop billing[^]*--allow-sys=homedir/);
    home.write(".gitconfig", "[push]\ndefault = upstream\n");
    fails(await push(FROM_SOURCE_WITH_FILES), 2, /Stop billing[^]*push\.default/);
  },
);

Deno.test("any failure gets an edit's notice, also with a single pin file", async () => {
  const failures = [
    [/HTTP 503/, pins("down")],
    [/merge-conflict/, "<<<<<<< HEAD\n"],
    [/HTTP 401/, pins("root"), { record: recordWith({ root: () => status(401) }) }],
  ];
  for (const [says, text, scene] of failures) {
    using dir = withBranch({ "decisions.lock": text });
    dir.git("rm", "services/search/decisions.lock");
    const { systemMessage, ...rest } = JSON.parse(exits(await dir.hook(shell(PUSH), scene), 0).stdout);
    assert.match(systemMessage, /^decisionscope could not check/);
    assert.match(systemMessage, says);
    assert.deepEqual(rest, {});
  }

  using dir = withBranch({ ...BILLING, "other/decisions.lock": pins("down") });
  const both = await dir.hook(shell(PUSH));
  assert.match(JSON.parse(both.stdout).systemMessage, /cannot ship.* could not check/);
  assert.match(contextOf(both), /HTTP 503[^]*Stop billing/);
});

Deno.test("if git fails, the push is guarded, and naming the branch is no remedy", async () => {
  for (const [name, text] of [[".git/index", "broken"], [".git/packed-refs", "broken\n"]]) {
    using dir = withBranch();
    dir.write(name, text);
    for (const command of [PUSH, "git push"]) {
      assert.match(await blockOf(dir, command), /because git failed.*\nStop/);
    }
  }
});

Deno.test("it waits 5 seconds at most, and gives a notice only if a pin that can block it is late", async () => {
  const slow = Array.from({ length: 20 }, (_, n) => `slow ${n}`);
  const results = Object.fromEntries(slow.map((question) => [question, never]));
  using dir = withBranch({ "a/decisions.lock": pins(...slow), ...BILLING }, results);
  const [stopped, elsewhere, own] = await Promise.all(
    ["services/billing", "services/search", "a"].map((folder) =>
      dir.hook(shell(`${PUSH} && cd ${folder} && ${PUSH}`))
    ),
  );
  fails(stopped, 2, /Stop billing/);
  allows(elsewhere);
  assert.match(JSON.parse(exits(own, 0).stdout).systemMessage, /not all checked within (5|4\.\d+) s/);
});
