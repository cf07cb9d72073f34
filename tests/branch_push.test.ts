/** The push of a working branch is judged as an edit is. Any other push is guarded by every pin. */
import assert from "node:assert/strict";
import { FROM_SOURCE_WITH_FILES } from "../scripts/shell.ts";
import { folderWith, isWindows } from "./support/folder.ts";
import { allows, before, BILLING, contextOf, pins, project, RESULTS, shell } from "./support/hook.ts";
import { serverWith } from "./support/pins.ts";
import { exits, fails, homeAt, run } from "./support/process.ts";
import { never } from "./support/scripted.ts";

const BRANCH = "fix/trial";

/** Billing's decision has changed, and the agent works at the top. */
function onBranch(branch = BRANCH, files = BILLING, results = {}) {
  const dir = project(files, results);
  dir.git("checkout", "-B", branch);
  return dir;
}

async function assertVerdicts(dir, code, commands) {
  for (const command of commands) {
    const { code: got, stdout, stderr } = await dir.hook(shell(command));
    assert.equal(got, code, `${command}: ${stderr}`);
    assert.match(stdout + stderr, /Stop billing/, command);
  }
}
const goesAhead = (dir, ...commands) => assertVerdicts(dir, 0, commands);
const isGuarded = (dir, ...commands) => assertVerdicts(dir, 2, commands);

Deno.test("a push goes past another folder's changed pin, and the model and the user are told", async () => {
  using dir = onBranch();
  const printed = await dir.hook(shell("git push"));
  assert.match(
    contextOf(printed),
    /cannot ship until they do[^]*"services\/billing"[^]*Now: "Stop billing\."/,
  );
  assert.doesNotMatch(contextOf(printed), /pushed|Standing|decisionscope pin/);
  const { systemMessage, hookSpecificOutput, ...rest } = JSON.parse(printed.stdout);
  assert.match(systemMessage, /^decisionscope: work in "services\/billing" cannot ship[^\n]*$/);
  assert.deepEqual([Object.keys(hookSpecificOutput), rest], [["hookEventName", "additionalContext"], {}]);
  assert.deepEqual(dir.asked(), ["billing", "root", "search"]);

  const copilot = await dir.hook({ ...shell("git push"), timestamp: 1 });
  assert.match(JSON.parse(copilot.stdout).additionalContext, /Stop billing/);
  using standing = onBranch(BRANCH, {});
  allows(await standing.hook(shell("git push")));
});

Deno.test("the lines that agents push with go ahead", async () => {
  using dir = onBranch();
  await goesAhead(
    dir,
    "git push origin",
    `git push -u origin ${BRANCH} 2>&1 | tail -3`,
    "git push fork HEAD --set-upstream --force --quiet --verbose --no-verify",
    `git push -uf --force-with-lease --force-if-includes --force-with-lease=${BRANCH}:abc123`,
    "git -C services -C search push",
    "cd services/search && npm test && cd - && /usr/bin/git push",
    "pushd services && popd && (cd services) && git push",
    "git add services/checkout && git commit -m rebase && git pull --rebase && git push",
    `git commit -m "$(cat <<'EOF'\ngit switch main\nEOF\n)" && git push`,
    `git push && gh pr create --head feat/checkout --title "Deploy faster"`,
    "git config user.name Test && git remote add origin ../x && git branch --show-current && git push",
    "git stash && git fetch && git merge origin/main && git stash pop && git push",
    "HUSKY=0 GIT_TERMINAL_PROMPT=0 timeout 60 git push || git push -f",
    "bash scripts/test.sh && bash -c 'git push'",
    "CI=1 bash test.sh && go run ./cmd && npm run watch -w services/checkout && git push",
    "git config --get remote.origin.url && git push",
    "services/billing/lint.sh && git push",
  );
});

Deno.test("a pin in or above a folder that the line runs in blocks it", async () => {
  using dir = onBranch(BRANCH, {
    ...BILLING,
    "services/billing/api/a.ts": "",
    "held/decisions.lock": pins("held"),
  });
  await isGuarded(dir, "cd services/billing/api && git push", "git -C services/billing push");
  const inTool = before("run_shell_command", { command: "git push", dir_path: "services/billing" });
  for (const event of [inTool, { ...shell("git push"), cwd: dir.at("services/billing") }]) {
    assert.doesNotMatch(fails(await dir.hook(event), 2, /Stop billing/).stderr, /on hold/);
  }
  fails(await dir.hook(shell("cd held && git push")), 2, /on hold/);
  if (!isWindows) {
    Deno.symlinkSync("services/billing/api", dir.at("link"));
    await isGuarded(dir, "cd link && git push");
  }
  dir.write("decisions.lock", pins("billing"));
  await isGuarded(dir, "git push");
});

Deno.test("a branch that is named like a folder does not bring that folder's pins into play", async () => {
  using dir = onBranch("services/billing/tidy-up");
  await goesAhead(dir, "git push origin services/billing/tidy-up");
});

Deno.test("a push of anything else, or a line that ships more, is guarded", async () => {
  using dir = onBranch();
  await isGuarded(
    dir,
    ...[
      "main",
      "HEAD:main",
      `${BRANCH}:main`,
      `+${BRANCH}`,
      `:${BRANCH}`,
      "v1",
      "@",
      '"$BRANCH"',
      `${BRANCH} main`,
    ]
      .map((refs) => `git push origin ${refs}`),
    ...[
      "--tags",
      "--all",
      "--mirror",
      "--follow-tags",
      "-d",
      "-o ci.skip",
      "--repo=prod",
      "--force-with-lease=$X",
    ]
      .map((option) => `git push ${option}`),
    ...["production", "Heroku-eu", "v2", "../other", ".", "git@example.com:a/b", "$REMOTE"]
      .map((remote) => `git push ${remote} HEAD`),
    "git -c push.default=matching push",
    "git --git-dir=services/.git push",
    "git subtree push",
    "git push && gh pr merge",
    "git push; ./deploy",
    "git push && git push origin main",
    "git push; echo 'never closed",
  );
});

Deno.test("a line that can lead to another branch, repository or setting is guarded", async () => {
  using dir = onBranch();
  await isGuarded(
    dir,
    ...[
      "git checkout main",
      "git -C services switch -",
      "git rebase origin/main main",
      "git branch -m main",
      "git branch -f -M main",
      "git branch --move main",
      "git branch -u prod/trial",
      "git stash branch main",
      "git co main",
      "git symbolic-ref HEAD refs/heads/main",
      "git clone ../other services",
      "git worktree add services main",
      "git config --global push.default matching",
      `git config branch.${BRANCH}.remote prod`,
      "git remote add --mirror=push origin ../x",
      "gh pr checkout 7",
      "gh co 7",
      "gh pr close 7 --delete-branch",
      "gt trunk",
      "git-flow feature finish x",
      "git remote rename heroku origin",
      "git config include.path ../other",
      "eval cd services",
      "\\cd absent",
      "function f { cd services; }; f",
      "sh -c 'git switch main'",
      "export GIT_DIR=../other/.git",
      'cd "$OTHER"',
      "cd services/$NAME",
      "cd services/*",
      "cd $(git rev-parse --show-toplevel)",
      "cd absent",
      "cd ..",
      "cd -",
      "popd",
    ].map((first) => `${first} && git push`),
    "git -C absent push",
    "GIT_CONFIG_COUNT=1 git push",
    "HOME=/other git push",
    "echo main | xargs git push origin",
    "sudo git push",
    "sudo sh -c 'git push'",
    'eval "git push origin" main',
    "pwsh -WorkingDirectory ../other -c 'git push'",
    "ssh build 'git push'",
    "docker exec app sh -c 'git push'",
    "git submodule foreach 'git push'",
  );
  fails(await dir.hook(before("Bash", { command: "git push", workdir: "absent" })), 2, /Stop billing/);
});

Deno.test("the team's own guard keeps every pin in play", async () => {
  using dir = onBranch();
  for (const command of ["git push", "git -C services push", "git \\\npush"]) {
    fails(await dir.hook(shell(command), { args: ["--guard", "git.* push"] }), 2, /Stop billing/);
  }
  fails(
    await dir.hook(shell("git push && make ship"), { args: ["--guard", "push && make"] }),
    2,
    /Stop billing/,
  );
  exits(await dir.hook(shell("git push"), { args: ["--guard", "ship-it"] }), 0);
});

Deno.test("the name of the branch says whether it may ship", async () => {
  using dir = onBranch();
  const working =
    "123-add-export 123-xml Feature/main claude/v2 fix/staging-links ana/résumé vue3_upgrade mainly-docs";
  const longLived =
    "main edge fix 出荷 release/spring Prod-EU gh-pages team_dev api-v2 support/1.4 series/1.x 7-x fixes/1.4";
  for (const [names, check] of [[working, goesAhead], [longLived, isGuarded]]) {
    for (const [n, name] of names.split(" ").entries()) {
      // No ref is written, so the names cannot clash.
      dir.git("symbolic-ref", "HEAD", `refs/heads/${name}`);
      await check(dir, `${n % 2 ? "git push" : `git push origin ${name}`} # ${name}`);
    }
  }
  dir.git("checkout", "--detach", BRANCH);
  await isGuarded(dir, "git push origin HEAD");
});

Deno.test("git's settings must send nothing else, and choose the remote if the line does not", async () => {
  using dir = onBranch();
  const plain = dir.read(".git/config");
  const cases = [
    ...["upstream", "tracking", "matching"].map((value) => [`[push]\ndefault = ${value}`, isGuarded]),
    ["[push]\ndefault = matching\ndefault = current\nautoSetupRemote = true\nfollowTags = false", goesAhead],
    ["[push]\nfollowTags", isGuarded],
    ["[push]\npushOption = merge_request.auto_merge", isGuarded],
    ['[remote "other"]\npush = HEAD:refs/heads/main', isGuarded],
    ['[remote "origin"]\nmirror = true', isGuarded],
    ['[remote "heroku"]\nurl = ../a', isGuarded],
    ['[remote "heroku"]\nurl = ../a\n[remote "origin"]\nurl = ../b', goesAhead],
    [`[branch "${BRANCH}"]\nremote = prod`, isGuarded],
    [`[branch "${BRANCH}"]\nremote = ../site`, isGuarded],
    [`[branch "${BRANCH}"]\nremote = origin\n[remote]\npushDefault = prod`, isGuarded],
    [`[branch "${BRANCH}"]\npushRemote = fork\n[remote]\npushDefault = prod`, goesAhead],
    ['[branch "main"]\nremote = prod\n[submodule]\nrecurse = true', goesAhead],
  ];
  for (const [settings, check] of cases) {
    dir.write(".git/config", `${plain}${settings}\n`);
    await check(dir, `git push # ${JSON.stringify(settings)}`);
  }
  dir.write(".gitmodules", '[submodule "a"]\npath = a\n');
  await isGuarded(dir, "git push");
});

Deno.test(
  "the user's own settings count, so without the home a push is guarded",
  { ignore: isWindows },
  async () => {
    using dir = onBranch();
    using home = folderWith();
    using server = serverWith(RESULTS);
    const push = (program) =>
      run(["hook"], {
        program,
        cwd: dir.path,
        env: { ...server.env, ...homeAt(home.path) },
        stdin: JSON.stringify(shell("git push")),
      });
    exits(await push(FROM_SOURCE_WITH_FILES), 0);
    fails(await push(FROM_SOURCE_WITH_FILES.filter((word) => !word.includes("homedir"))), 2, /Stop billing/);
    home.write(".gitconfig", "[push]\ndefault = upstream\n");
    fails(await push(FROM_SOURCE_WITH_FILES), 2, /Stop billing/);
  },
);

Deno.test("every work tree that the line uses must be on a working branch", async () => {
  using dir = onBranch();
  dir.git("worktree", "add", "trees/main", "main");
  dir.git("worktree", "add", "-b", "feat/other", "trees/other");
  await goesAhead(dir, "git push && git -C trees/other push origin HEAD");
  await isGuarded(
    dir,
    "git -C trees/main push",
    "cd trees/main && git push",
    `git -C trees/other push origin ${BRANCH}`,
  );
  using outside = folderWith();
  exits(await dir.hook({ ...shell(`cd "${dir.path}" && git push`), cwd: outside.path }), 0);
  outside.write("decisions.lock", pins("root"));
  outside.write("below/decisions.lock", pins("billing"));
  fails(await dir.hook({ ...shell("git push"), cwd: outside.path }), 2, /Stop billing/);
});

Deno.test("a failure gets an edit's notice, unless it is git that fails", async () => {
  using dir = onBranch(BRANCH, { "decisions.lock": pins("down"), "broken/decisions.lock": "<<<<<<<\n" });
  const alone = JSON.parse(exits(await dir.hook(shell("git push")), 0).stdout);
  assert.deepEqual(Object.keys(alone), ["systemMessage"]);
  assert.match(alone.systemMessage, /^decisionscope could not check/);
  dir.write("services/billing/decisions.lock", pins("billing"));
  const both = await dir.hook(shell("git push"));
  assert.match(JSON.parse(both.stdout).systemMessage, /cannot ship.* could not check/);
  assert.match(contextOf(both), /HTTP 503[^]*Stop billing/);

  dir.write(".git/index", "broken");
  fails(await dir.hook(shell("git push")), 2, /git failed/);
});

Deno.test("it waits 5 seconds at most, and checks the pins that can block it first", async () => {
  const slow = Array.from({ length: 20 }, (_, n) => `slow ${n}`);
  const files = { "a/decisions.lock": pins(...slow), ...BILLING };
  using dir = onBranch(BRANCH, files, Object.fromEntries(slow.map((question) => [question, never])));
  await isGuarded(dir, "cd services/billing && git push");
  const { stdout } = exits(await dir.hook(shell("git push")), 0);
  assert.match(JSON.parse(stdout).systemMessage, /not all checked within (5|4\.\d+) s/);
});
