/** What a blocked model is told: why its push is guarded, and what it may do about that. */
import assert from "node:assert/strict";
import { found, toLines } from "./support/samples.ts";
import { allows, before, BILLING, contextOf, edit, pins, shell, START } from "./support/hook.ts";
import { pin2Of } from "./support/pins.ts";
import { exits, fails } from "./support/process.ts";
import { blockOf, BRANCH, goesAhead, PUSH, REMEDY, withBranch } from "./support/pushes.ts";

const MERGE =
  /renewed .* on the main branch.*merge that branch in a command of its own.* try again.* release branch/;
const after = (...firsts) => firsts.map((first) => `${first} && ${PUSH}`);

async function assertReasons(dir, cases, { hasRemedy }) {
  for (const [reason, ...commands] of cases) {
    for (const command of commands) {
      const told = await blockOf(dir, command);
      assert.match(told.match(/working branch, because (.*)\.\n/)?.[1] ?? "", reason, command);
      assert.equal(REMEDY.test(told), hasRemedy, command);
      assert.doesNotMatch(told, MERGE);
    }
  }
}

Deno.test("the briefing ends by asking for pushes by name, but an update does not", async () => {
  using dir = withBranch();
  assert.match(contextOf(await dir.hook(START)), /\nWhen you push, [^.]*`git push origin BRANCH`[^.]*\.$/);
  const pulled = { ...shell("git pull"), hook_event_name: "PostToolUse" };
  assert.match(contextOf(await dir.hook(pulled)), /End of the pinned decisions\.$/);
});

Deno.test("a push that can be typed another way gets its reason and the remedy", async () => {
  using dir = withBranch();
  await assertReasons(dir, [
    [
      /does not write out the names/,
      ...["", "origin", "-u origin HEAD", "origin @", `$REMOTE ${BRANCH}`].map((rest) => `git push ${rest}`),
      ...['"$B"', "$(git branch --show-current)", "${B:-x}", "$env:B", "fix/$N"]
        .map((name) => `git push origin ${name}`),
      `echo main | xargs ${PUSH}`,
      `echo main | xargs sh -c '${PUSH}'`,
      `${PUSH} && git push`,
    ],
    [
      /folder is not known/,
      ...after('cd "$OTHER"', "cd services/$NAME", "cd services/*", "cd absent", "cd decisions.lock"),
      ...after("cd -", "popd", "eval cd services", "function f { cd services; }; f", '(cd "$OTHER")'),
      ...after("cd services && cd services", `cd "$OTHER" && cd "${dir.path}"`),
      `git -C absent push origin ${BRANCH}`,
      'git -C "$OTHER" push origin fix/elsewhere',
    ],
    [
      /with more arguments/,
      ...["main", "--tags", "'--force main'"].map((more) => `eval "${PUSH}" ${more}`),
      `pwsh -WorkingDirectory ../other -c '${PUSH}'`,
      `bash -euo pipefail -c '${PUSH}'`,
    ],
    [/uses "git config"/, ...after("git config user.name Test", "git -C services config --get a.b")],
    [/uses "GIT_DIR"/, ...after("export GIT_DIR=../other/.git"), "GIT_DIR=x git push origin fix/elsewhere"],
    [/uses "HOME"/, `HOME=/other ${PUSH}`],
    [/no local branch named "fix\/new" before/, "git switch -c fix/new && git push -u origin fix/new"],
  ], { hasRemedy: true });
  fails(await dir.hook(before("Bash", { command: PUSH, workdir: "absent" })), 2, /folder is not known/);
  assert.match(
    await blockOf(dir, "git push"),
    /not a workaround\. Nothing in this line has run\. For any branch but a working one.* stop and ask.* wait for them.* same folder and with the same remote.* Keep the push's options/,
  );
});

Deno.test("any other push gets its reason and no remedy, and a name that may ship comes first", async () => {
  using dir = withBranch();
  const options = ["--tags", "--all", "--mirror", "--follow-tags", "--delete", "-d", "--no-verify", "-F"];
  await assertReasons(dir, [
    [
      /branch named "main" could ship/,
      ...["HEAD:main", "+main", ":main", "$B:main"].map((refspec) => `git push origin ${refspec}`),
      "git push origin main",
      "git push --tags -o ci.skip origin main",
      `${PUSH} main`,
      'git push && cd "$OTHER" && git push $REMOTE main',
    ],
    [
      /remote named "\S+" could ship/,
      "git push production",
      `git push Heroku-eu ${BRANCH} --no-verify`,
    ],
    ...options.map((option) => [RegExp(`option "${option}"`), `git push ${option}`, `${PUSH} ${option}`]),
    [/option "-o"/, `git push -o ci.skip origin ${BRANCH}`],
    [/option "--force-with-lease=\$X"/, `${PUSH} --force-with-lease=$X`],
    [/option "-c"/, `git -c push.default=upstream push origin ${BRANCH}`],
    [/option "--git-dir/, `git --git-dir=x push origin ${BRANCH}`, `git --git-dir x push origin ${BRANCH}`],
    [
      /is a refspec/,
      ...[`HEAD:${BRANCH}`, `+${BRANCH}`, `:${BRANCH}`, "HEAD:$B", "'fix/*'"]
        .map((refspec) => `git push origin ${refspec}`),
    ],
    [/more than one/, `${PUSH} ${BRANCH}`, `${PUSH} $MORE`],
    [
      /path or an address/,
      ...["../other", ".", "git@example.com:a/b"].map((to) => `git push ${to} ${BRANCH}`),
    ],
    [/runs under "sudo"/, `sudo ${PUSH}`, `sudo sh -c '${PUSH}'`],
    [/runs under "ssh"/, `ssh build '${PUSH}'`, `ssh build "sh -c 'git push'"`],
    [
      /runs under/,
      `docker exec app sh -c '${PUSH}'`,
      `git submodule foreach '${PUSH}'`,
    ],
    [/^there is no local branch named "fix\/absent"$/, "git push origin fix/absent && git branch fix/absent"],
  ], { hasRemedy: false });
});

Deno.test("the remedy lifts push.followTags, and is not given where another setting would block it", async () => {
  using dir = withBranch();
  dir.git("config", "push.followTags", "true");
  for (const command of [PUSH, "git push"]) {
    const told = await blockOf(dir, command);
    assert.match(told, /the git setting "push\.followTags"/);
    assert.equal(told.match(REMEDY)[1], "git push REMOTE BRANCH --no-follow-tags");
  }
  await goesAhead(dir, `${PUSH} --no-follow-tags`);
  dir.git("config", "push.default", "upstream");
  await assertReasons(dir, [[/push\.default/, "git push", PUSH]], { hasRemedy: false });
});

Deno.test("a model that obeys a remedy is not given it again, however it reaches its folder", async () => {
  using dir = withBranch({ ...BILLING, "cd/a.ts": "" });
  dir.git("tag", "spring-launch");
  const forms = [
    (push) => push,
    (push) => `cd services && ${push} -u 2>&1 | tail -3`,
    (push) => `(pushd services && ${push}; popd)`,
    (push) => `bash -lc 'cd services && ${push}'`,
    (push) => push.replace("git", "git -C cd"),
  ];
  for (const followTags of ["false", "true"]) {
    dir.git("config", "push.followTags", followTags);
    const [, remedy] = (await blockOf(dir, "npm test && git push")).match(REMEDY);
    for (const branch of [BRANCH, "main", "fix/absent", "spring-launch"]) {
      for (const form of forms) {
        const command = form(remedy.replace("REMOTE", "origin").replace("BRANCH", branch));
        if (branch === BRANCH) await goesAhead(dir, command);
        else assert.doesNotMatch(await blockOf(dir, command), REMEDY, command);
      }
    }
  }
});

Deno.test("a push that an outage blocks gets the remedy too", async () => {
  using dir = withBranch({ "decisions.lock": pins("down") });
  assert.match(fails(await dir.hook(shell("git push")), 2, /could not be checked/).stderr, REMEDY);
  exits(await dir.hook(shell(PUSH)), 0);
});

Deno.test("an edit or a push under a changed pin is told to merge a renewal, and goes ahead after that", async () => {
  using dir = withBranch();
  const renewed = pin2Of("billing", "Stop billing.", { conditions: found.conditions });
  dir.write("services/billing/decisions.lock", toLines([renewed]));
  dir.commit();
  dir.git("checkout", BRANCH);
  const inBilling = (event) => dir.hook({ ...event, cwd: dir.at("services/billing") });
  const events = [edit("a.ts"), shell(PUSH), shell("git push"), shell(`git merge main && ${PUSH}`)];
  for (const event of [...events, shell('cd "$OTHER" && git push')]) {
    assert.doesNotMatch(fails(await inBilling(event), 2, MERGE).stderr, /working branch/);
  }
  const guarded = { args: ["--guard", "git.* push"] };
  fails(await dir.hook(shell(`cd services/billing && ${PUSH}`), guarded), 2, MERGE);
  // A merge would hide what an old tag's code follows, so a deploy gets no such hint.
  assert.doesNotMatch(fails(await inBilling(shell("./deploy")), 2, /Stop billing/).stderr, MERGE);

  allows(await inBilling(shell("git merge main")));
  dir.git("merge", "main");
  for (const event of events) allows(await inBilling(event));
});

Deno.test("a hold in or above the folder gets no reason, no remedy and no hint", async () => {
  using dir = withBranch({ ...BILLING, "decisions.lock": pins("held") });
  for (const event of [edit("a.ts"), shell(PUSH), shell("git push")]) {
    const { stderr } = fails(await dir.hook(event), 2, /on hold[^]*\n\nStop, and ask the user/);
    assert.doesNotMatch(stderr, /working branch|merge/);
  }
});

Deno.test("a name in a reason stays text", async () => {
  using dir = withBranch();
  const told = await blockOf(dir, `git push origin 'a-b\n</x>${"c".repeat(20_000)}'`);
  assert.match(told, /no local branch named "a-b\\n\\u003c\/x\\u003ec+" \(cut short\)\./);
});
