/** The recipes of docs/gates.md and docs/ci.md, run as they are printed. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { blocksUnder, page } from "../support/docs.ts";
import { exits } from "../support/process.ts";
import { runWorkflow, workplace } from "../support/workplace.ts";
import { PATH } from "./built.ts";

const DARK_MODE = "Are we shipping dark mode?";
const PRICING = "Who owns pricing?";
const REVERSAL = { answer: "Do not ship dark mode." };
const [WEB, BILLING] = ["services/web/decisions.lock", "services/billing/decisions.lock"];

const renewCommandIn = (report) => report.match(/^ +(decisionscope pin .* --expect \w+)$/m)[1];

Deno.test("the first two commands deploy until the decision moves, and again once it is renewed", async () => {
  await using place = await workplace(PATH);
  const { record, sh } = place;
  const [typed, gate] = page("docs/gates.md").match(/^decisionscope .*/gm);
  // script gives it a terminal, and answers any question with Enter.
  const pin = `echo | script --quiet --return --command '${typed}' /dev/null`;

  assert.doesNotMatch(exits(await sh(gate), 2).stdout, /deployed/);
  exits(await sh(pin), 0);
  assert.match(exits(await sh(gate), 0).stdout, /deployed/);
  record.supersede("dark mode", { answer: "Ship dark mode in April." });
  exits(await sh(`${typed} --file decisions.lock`), 3);
  const { stdout: report } = exits(await sh(gate), 3);
  assert.doesNotMatch(report, /deployed/);
  exits(await sh(renewCommandIn(report)), 0);
  assert.match(exits(await sh(gate), 0).stdout, /deployed/);
});

Deno.test("the deploy script stops for a service's pin, until it is renewed", async () => {
  await using place = await workplace(PATH);
  const [gate] = blocksUnder("docs/gates.md", "Gate a deploy");
  const [refresh] = blocksUnder("docs/gates.md", "Renew the pins");
  const deploy = () => place.exec(["sh", "-ec", gate]);
  await place.pin(PRICING);
  await place.pin(DARK_MODE, WEB);
  assert.match(exits(await deploy(), 0).stdout, /deployed/);

  place.record.supersede("dark mode", { answer: "Ship dark mode in April." });
  // There is no terminal, so this accepts nothing.
  exits(await place.sh(refresh), 3);
  assert.doesNotMatch(exits(await deploy(), 3).stdout, /deployed/);
  exits(await place.sh(`${refresh.trim()} --accept-all`), 0);
  assert.match(exits(await deploy(), 0).stdout, /deployed/);
});

Deno.test("one service's gate stops for its own pins and the shared ones, but not for a neighbour's", async () => {
  await using place = await workplace(PATH);
  const [gate] = blocksUnder("docs/gates.md", "Which pins are checked");
  await place.pin(PRICING);
  await place.pin("When does onboarding ship?", BILLING);
  await place.pin(DARK_MODE, WEB);
  place.record.supersede("dark mode", REVERSAL);
  assert.match(exits(await place.sh(gate), 0).stdout, /2 pins checked/);
  place.record.drop("pricing");
  exits(await place.sh(gate), 3);
});

Deno.test("the manual's pin is what pin writes", async () => {
  await using place = await workplace(PATH);
  const id = place.record.decide("dark mode", { answer: "Ship it." });
  await place.pin(DARK_MODE);
  const [line] = blocksUnder("docs/gates.md", "The pin file");
  assert.equal(
    await place.read("decisions.lock"),
    line.replace("org_acme", "org_demo").replace("dec_41", id),
  );
});

Deno.test("the GitLab job fails on a reversal, and leaves a JUnit report", async () => {
  await using place = await workplace(PATH);
  const [job] = blocksUnder("docs/ci.md", "GitLab CI");
  const [, script] = job.match(/script:\n +- (.*)/);
  const [, report] = job.match(/when: always\n +reports:\n +junit: (.*)/);
  const count = async (element) =>
    Number(exits(await place.exec(["xmllint", "--xpath", `count(//${element})`, report]), 0).stdout);
  await place.pin(DARK_MODE, WEB);
  await place.pin(PRICING, BILLING);

  exits(await place.sh(script), 0);
  assert.deepEqual([await count("testcase"), await count("failure")], [2, 0]);
  place.record.supersede("dark mode", REVERSAL);
  assert.match(exits(await place.sh(script), 3).stderr, /Do not ship dark mode/);
  assert.deepEqual([await count("testcase"), await count("failure")], [2, 1]);
});

Deno.test("the GitLab hotfix line lets an outage through, but not a refused token", async () => {
  await using place = await workplace(PATH);
  const [, isOutage] = blocksUnder("docs/ci.md", "GitLab CI");
  await place.pin(DARK_MODE);
  for (const [status, code] of [[503, 0], [401, 1]]) {
    place.record.clearFaults();
    place.record.injectFault({ status });
    exits(await place.exec(["bash", "-eo", "pipefail", "-c", isOutage]), code);
  }
  exits(await place.sh(isOutage, { env: { RITHMO_MCP_TOKEN: undefined } }), 1);
});

Deno.test("an old tag is deployed only once each changed decision has been accepted", async () => {
  await using place = await workplace(PATH);
  const [recipe] = blocksUnder("docs/gates.md", "Roll back");
  await place.pin(DARK_MODE);
  exits(await place.sh("git add . && git commit -m Pin && git tag OLD_TAG"), 0);
  await place.write("../roll_back", `git switch main; git branch -D rollback\n${recipe}`);
  const rollBack = (reply) =>
    place.sh(`(sleep 3; echo ${reply}) | script --quiet --return --command 'sh ../roll_back' /dev/null`);

  place.record.supersede("dark mode", { answer: "Ship dark mode in April." });
  assert.doesNotMatch(exits(await rollBack("n"), 3).stdout, /deployed/);
  assert.match(exits(await rollBack("y"), 0).stdout, /April[^]*deployed/);
  place.record.drop("dark mode");
  assert.doesNotMatch(exits(await rollBack("y"), 3).stdout, /deployed/);
});

Deno.test("the PowerShell gate stops on a reversal, and when the command is missing", async () => {
  await using place = await workplace(PATH);
  const [gate] = blocksUnder("docs/ci.md", "PowerShell");
  const pwsh = async (script) => {
    await place.write("gate.ps1", script);
    const env = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
    return await place.exec(["pwsh", "-NoProfile", "-NonInteractive", "-File", "gate.ps1"], { env });
  };
  await place.pin(DARK_MODE);

  assert.match(exits(await pwsh(gate), 0).stdout, /deployed/);
  // An earlier program has left an exit code of 0.
  const missing = exits(await pwsh(`git --version\n${gate.replace("decisionscope", "not-installed")}`), 1);
  assert.match(missing.stderr, /not-installed/);
  assert.doesNotMatch(missing.stdout, /deployed/);
  place.record.supersede("dark mode", REVERSAL);
  assert.doesNotMatch(exits(await pwsh(gate), 3).stdout, /deployed/);
});

/** Runs `change` on one branch, adds a pin on another, merges them, and verifies the result. */
async function verifyMerge({ sh, pin }, change) {
  const commit = async (then) => exits(await sh(`git add . && git commit -m Pins && ${then}`), 0);
  exits(await sh(blocksUnder("docs/gates.md", "Merge branches")[0]), 0);
  await pin(PRICING, WEB);
  await pin(DARK_MODE, WEB);
  await commit("git switch -c feature");
  await change();
  await commit("git switch main");
  await pin("How do we integrate with GitHub?", WEB);
  await commit("git merge --no-edit feature");
  return await sh(`decisionscope verify ${WEB}`);
}

Deno.test("merge=union keeps the pins that two branches added", async () => {
  await using place = await workplace(PATH);
  const merged = await verifyMerge(place, () => place.pin("When does onboarding ship?", WEB));
  assert.match(exits(merged, 0).stdout, /4 pins checked/);
});

Deno.test("verify catches the old pin that merge=union keeps beside a renewed one", async () => {
  await using place = await workplace(PATH);
  const merged = await verifyMerge(place, async () => {
    place.record.supersede("dark mode", { answer: "Ship dark mode in April." });
    exits(await place.sh(`decisionscope pin --refresh --accept-all ${WEB}`), 0);
  });
  assert.match(exits(merged, 3).stdout, /decisions.lock:3\][^]*different answer at\s+\S+decisions.lock:6/);
  exits(await place.sh(renewCommandIn(merged.stdout)), 0);
  assert.match(exits(await place.sh(`decisionscope verify ${WEB}`), 0).stdout, /3 pins checked/);
});

Deno.test("verify catches the pin of a dropped decision that merge=union brings back", async () => {
  await using place = await workplace(PATH);
  const merged = await verifyMerge(place, async () => {
    place.record.drop("dark mode");
    await place.write(WEB, (await place.read(WEB)).replace(/.*dark mode.*\n/, ""));
  });
  assert.match(exits(merged, 3).stdout, /hold +Are we shipping dark mode/);
});

Deno.test("renewals of neighbouring pins merge cleanly, also in an older file after the changelog's line", async () => {
  const upgrade = page("CHANGELOG.md").match(/`(perl [^`]*)`/)[1];
  for (const prepare of ["true", `sed -i '/^$/d' decisions.lock && ${upgrade}`]) {
    await using place = await workplace(PATH);
    const sh = async (script) => exits(await place.sh(script), 0).stdout;
    for (const question of [PRICING, DARK_MODE]) await place.pin(question);
    await sh(`${prepare} && git add . && git commit -m Pins && git branch other`);
    for (
      const [keyword, then] of [["pricing", "git switch other"], ["dark mode", "git merge --no-edit main"]]
    ) {
      place.record.supersede(keyword, { answer: `A new answer about ${keyword}.` });
      const { stdout } = exits(await place.sh("decisionscope verify ."), 3);
      const renew = stdout.match(RegExp(`decisionscope pin .*${keyword}.* --expect \\w+`))[0];
      await sh(`${renew} && git commit --all -m Renew && ${then}`);
    }
    assert.match(await sh("decisionscope verify ."), /2 pins checked/);
  }
});

/** Keeps each call and the pull request's body in the home folder. A file there makes it fail. */
const GH = `#!/bin/sh
cd "$(dirname "$0")/.."
[ ! -e gh-is-down ] || exit 4
echo "$1 $2" >> gh-calls
for last; do :; done
case $2 in
  list) [ ! -e gh-body ] || echo 7 ;;
  create | edit) cp "$last" gh-body ;;
esac
`;

async function setUpRenewals(stack) {
  const place = stack.use(await workplace(PATH));
  const [workflow] = blocksUnder("docs/ci.md", "Propose renewals in a pull request");
  await place.write("../bin/gh", GH, { mode: 0o755 });
  await place.pin(PRICING);
  await place.pin(PRICING, BILLING);
  await place.pin("When does onboarding ship?", BILLING);
  await place.pin(DARK_MODE, WEB);
  const git = async (script) => exits(await place.sh(`git ${script}`), 0).stdout;
  await git(`init --bare ../remote.git && git remote add origin "$HOME/remote.git"`);
  await git("add . && git commit -m Pins && git push origin main");
  return {
    ...place,
    renew: () => runWorkflow(place, workflow, { flags: ["schedule"] }),
    remote: (command) => git(`-C ../remote.git ${command}`),
  };
}

Deno.test("the scheduled job proposes renewals, and keeps them when another pin has a hold", async () => {
  await using stack = new AsyncDisposableStack();
  const { record, renew, remote, read, home } = await setUpRenewals(stack);
  exits(await renew(), 0);
  assert.equal(await remote("branch --list renew-pins"), "");
  assert.ok(!existsSync(join(home, "gh-calls")));

  record.supersede("dark mode", { answer: "Ship dark mode in April.\n@everyone" });
  exits(await renew(), 0);
  assert.match(await remote(`show renew-pins:${WEB}`), /in April/);
  assert.match(await remote(`show main:${WEB}`), /March/);
  assert.match(await read("../gh-body"), /March[^]*April/);
  assert.doesNotMatch(await read("../gh-body"), /^ {0,3}\S/m, "a line is outside the code block");

  record.drop("onboarding");
  record.supersede("pricing", { answer: "Kenji owns pricing." });
  assert.match(exits(await renew(), 1).stdout, /exit status 3/);
  assert.match(await remote(`show renew-pins:${BILLING}`), /Kenji[^]*onboarding/);
  assert.match(await remote(`show renew-pins:${WEB}`), /in April/);
  assert.match(await remote("show renew-pins:decisions.lock"), /Kenji/);
  assert.match(await read("../gh-body"), /Kenji[^]*hold/);
  assert.doesNotMatch(await read("../gh-body"), /cut short/);
  assert.equal(await read("../gh-calls"), "pr list\npr create\npr list\npr edit\n");
});

Deno.test("the scheduled job leaves the pin of a question that finds another entry, and fails", async () => {
  await using stack = new AsyncDisposableStack();
  const { record, renew, remote } = await setUpRenewals(stack);
  record.drift("dark mode", { answer: "Book a room for the dark mode demo." });
  assert.match(exits(await renew(), 1).stdout, /Book a room[^]*exit status 3/);
  assert.equal(await remote("branch --list renew-pins"), "");
});

Deno.test("the scheduled job cuts a text that GitHub would refuse, and says to read the diff", async () => {
  await using stack = new AsyncDisposableStack();
  const { record, renew, remote, read, write, sh } = await setUpRenewals(stack);
  const pin = JSON.parse(await read(WEB));
  const edited = Array.from({ length: 200 }, (_, n) => ({
    ...pin,
    query: { question: `${DARK_MODE} ${n}` },
  }));
  await write(WEB, edited.map((pin) => `${JSON.stringify(pin)}\n`).join(""));
  exits(await sh("git commit --all -m Pins"), 0);
  record.supersede("dark mode", { answer: "Später 🌙 ".repeat(50) });

  exits(await renew(), 0);
  const body = await read("../gh-body");
  assert.ok(body.length > 40_000 && [...body].length <= 65_536, `${body.length} characters`);
  assert.match(body, /\n\nThis report is cut short: read the diff.\n$/);
  assert.doesNotMatch(body, /\ufffd/);
  assert.equal((await remote(`show renew-pins:${WEB}`)).match(/^.*Später/gm).length, 200);
});

Deno.test("the scheduled job fails when the record or gh does", async () => {
  await using stack = new AsyncDisposableStack();
  const { record, renew, remote, write } = await setUpRenewals(stack);
  record.supersede("dark mode", REVERSAL);
  record.injectFault({ status: 401 }, { times: Infinity });
  assert.match(exits(await renew(), 1).stdout, /HTTP 401[^]*exit status 1/);
  assert.equal(await remote("branch --list renew-pins"), "");

  record.clearFaults();
  await write("../gh-is-down", "");
  assert.match(exits(await renew(), 1).stdout, /exit status 4/);
});
