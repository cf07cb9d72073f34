/** The GitHub Action, run by act from the manual's workflows. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { verifyCommand } from "../../action/command.ts";
import { fitSummary } from "../../action/summary.ts";
import { HOSTED_URL } from "../../lib/settings/names.ts";
import { ROOT, run as runTool } from "../../scripts/shell.ts";
import { blocksUnder } from "../support/docs.ts";
import { exits } from "../support/process.ts";
import { runWorkflow, workplace } from "../support/workplace.ts";
import { PATH } from "./built.ts";

const [WORKFLOW] = blocksUnder("docs/ci.md", "GitHub Actions");
const [HOTFIX] = blocksUnder("docs/ci.md", "Deploy a hotfix during an outage");
const [ACTION] = WORKFLOW.match(/OWNER\/decisionscope@\S+/);
const withFiles = (...lines) =>
  WORKFLOW.replace(/^( +)token:/m, `$1files: ${JSON.stringify(lines.join("\n"))}\n$&`);
const REVERSAL = { answer: "Do not ship dark mode." };
const MIB = 1024 * 1024;
const SERVICE = "services/web shop; $(touch ran)/decisions.lock";

/** A project with two pin files. With no network, npx and Deno take what they need from their caches. */
async function setUp(stack) {
  const place = stack.use(await workplace(PATH));
  await place.pin("Who owns pricing?");
  await place.pin("Are we shipping dark mode?", SERVICE);
  await place.write(
    "../.npmrc",
    `${await runTool(["npm", "config", "get", "cache", "registry"])}offline=true\nlogs-max=0\n`,
  );
  const { denoDir } = JSON.parse(await runTool([Deno.execPath(), "info", "--json"]));

  // act copies the whole folder of an action, and dist/ is large.
  const action = join(place.home, "action");
  await Deno.mkdir(action);
  const parts = ["action.yml", "action", "deno.json", "deno.lock", "lib"];
  await runTool(["cp", "--recursive", ...parts, action], { cwd: ROOT });

  const act = ({ workflow = WORKFLOW, flags = [], env = {}, ...options } = {}) =>
    runWorkflow(place, workflow, {
      flags: ["--local-repository", `${ACTION}=${action}`, ...flags],
      env: { DENO_DIR: denoDir, ...env },
      ...options,
    });
  const hotfix = ({ allowOutage = true, ...options } = {}) =>
    act({
      workflow: HOTFIX,
      flags: ["workflow_dispatch", "--input", `allow_outage=${allowOutage}`],
      ...options,
    });
  return { ...place, act, hotfix };
}

function stops(printed, code, ...says) {
  const { stdout } = exits(printed, 1);
  assert.match(stdout, new RegExp(`exit status ${code}\\b`));
  assert.doesNotMatch(stdout, /deployed/);
  for (const pattern of says) assert.match(stdout, pattern);
  return stdout;
}

/** The last value that act saw for the output `result`. */
const resultIn = (log) => [...log.matchAll(/::set-output:: result=(\w*)/g)].at(-1)?.[1] ?? "";

function deploys(printed, result) {
  assert.match(exits(printed, 0).stdout, /deployed/);
  assert.equal(resultIn(printed.stdout), result);
}

function stopsHotfix(printed, result, ...says) {
  assert.equal(resultIn(stops(printed, 1, ...says)), result);
}

Deno.test("the action is green while the pins stand, and red after a reversal", async () => {
  await using stack = new AsyncDisposableStack();
  const { act, record } = await setUp(stack);
  assert.match(exits(await act(), 0).stdout, /Summary - ## ✅ 2 pins checked[^]*deployed/);

  record.supersede("dark mode", REVERSAL);
  const log = stops(await act(), 3, /Summary - ## ❌ Do not proceed: of 2 pins, 1 changed/);
  assert.ok(log.includes(`::error file=${SERVICE},line=1::Pin changed`), log);
});

Deno.test("a service's pull request is stopped by its own pins and the shared ones, but not by a neighbour's", async () => {
  await using stack = new AsyncDisposableStack();
  const { act, record, pin } = await setUp(stack);
  const [workflow] = blocksUnder("docs/ci.md", "Check a service's pull requests");
  const check = () => act({ workflow, flags: ["pull_request"] });
  await pin("When does onboarding ship?", "services/billing/decisions.lock");
  record.supersede("dark mode", REVERSAL);
  assert.match(exits(await check(), 0).stdout, /Summary - ## ✅ 2 pins checked/);

  record.drop("onboarding");
  record.supersede("pricing", { answer: "Kenji owns pricing." });
  stops(await check(), 3, /::error file=services\/billing\/decisions\.lock/, /::error file=decisions\.lock/);
});

Deno.test("the action is red when it cannot check the pins", async () => {
  await using stack = new AsyncDisposableStack();
  const { act, write } = await setUp(stack);
  const unchecked = /Summary - ## ❌ Do not proceed: no pin was checked/;
  stops(await act({ token: "" }), 2, /::error::The token input is empty/, unchecked);
  stops(await act({ token: "rmcp_revoked" }), 1, /Summary - ## ❌ Do not proceed: of 2 pins, 2 not checked/);

  stops(
    await act({ workflow: withFiles("services/*/decisions.lock") }),
    2,
    /is a pattern[^]*verify \./,
    unchecked,
  );

  await write("decisions.lock", "# No pin yet\n");
  stops(await act(), 2, /decisions.lock has no pin/, /::error::No pin was checked/, unchecked);
});

Deno.test("a sparse checkout is refused, unless files names only what it has", async () => {
  await using stack = new AsyncDisposableStack();
  const { act, pin, sh } = await setUp(stack);
  await pin("When does onboarding ship?", "signup/decisions.lock");
  exits(await sh("git add . && git commit -m Pins && git sparse-checkout set signup"), 0);
  stops(await act(), 2, /decisions\.lock is outside this sparse/, /no pin was checked/);
  assert.match(exits(await act({ workflow: withFiles("signup") }), 0).stdout, /2 pins checked[^]*deployed/);
});

Deno.test("the changed and held pins are among the 10 annotations that GitHub shows", async () => {
  await using stack = new AsyncDisposableStack();
  const { act, record, pin, read, write } = await setUp(stack);
  await pin("When does onboarding ship?", SERVICE);
  const foreign = (await read("decisions.lock")).replace("org_demo", "org_staging");
  for (let n = 10; n < 22; n++) await write(`services/api-${n}/decisions.lock`, foreign);
  record.supersede("dark mode", REVERSAL);
  record.drop("onboarding");

  const files = stops(await act(), 3).match(/(?<=::error file=).*?(?=,line=)/g);
  assert.deepEqual(files.slice(0, 2), [SERVICE, SERVICE]);
  assert.equal(files.length, 14);
});

Deno.test("a report past 1 MiB still has a job summary", async () => {
  await using stack = new AsyncDisposableStack();
  const { act, read, write } = await setUp(stack);
  const pin = JSON.parse(await read(SERVICE));
  const changed = Array.from({ length: 150 }, (_, n) => ({ ...pin, answer: `${n} ${"決定".repeat(1300)}` }));
  await write(SERVICE, changed.map((pin) => `${JSON.stringify(pin)}\n`).join(""));
  stops(await act(), 3, /Summary - ## ❌ Do not proceed: of 151 pins, 150 changed/, /\d+ blocks left out/);
});

Deno.test("the summary is cut by bytes, between blocks, and says how many are left out", () => {
  const conclusion = "## ❌ Do not proceed\n\n";
  const blockOf = (text) => `### Changed\n\n- \`${text} ### 🌙\`\n\n`;
  const bytesOf = (text) => new TextEncoder().encode(text).length;
  const full = conclusion + blockOf("x".repeat(MIB - bytesOf(conclusion + blockOf(""))));
  assert.equal(fitSummary(full), full);
  assert.match(fitSummary(`${full}\n`), /^## ❌ Do not proceed\n\n\*\*Cut.* 1 block left out/);

  for (const length of [0, 1, 7, 100, 30_000]) {
    const block = blockOf("決".repeat(length));
    const total = Math.ceil(MIB / bytesOf(block));
    const summary = fitSummary(conclusion + block.repeat(total));
    const [note, omitted] = summary.match(/^\*\*Cut.* ([\d,]+) blocks? left out.*\n$/m);
    assert.equal(summary, conclusion + block.repeat(total - omitted.replace(",", "")) + note);
    assert.ok(bytesOf(summary) <= MIB && bytesOf(summary + block + note) > MIB);
  }
});

Deno.test("a hotfix goes through an outage only when the box is ticked", async () => {
  await using stack = new AsyncDisposableStack();
  const { hotfix, act, record } = await setUp(stack);
  deploys(await hotfix({ allowOutage: false }), "stands");

  record.injectFault({ status: 503 }, { times: Infinity });
  deploys(await hotfix(), "outage");
  stopsHotfix(await hotfix({ allowOutage: false }), "outage");
  stops(await act(), 1, /2 not checked/);
});

Deno.test("a reversal, another organization and a refused token stop a hotfix", async () => {
  await using stack = new AsyncDisposableStack();
  const { hotfix, record, read, write } = await setUp(stack);
  stopsHotfix(await hotfix({ token: "rmcp_revoked" }), "failed", /401/);
  stopsHotfix(await hotfix({ token: "" }), "failed", /The token input is empty/);

  const pins = await read("decisions.lock");
  await write("decisions.lock", pins.replace("org_demo", "org_staging"));
  stopsHotfix(await hotfix(), "failed", /org_staging/);

  await write("decisions.lock", pins);
  record.supersede("dark mode", REVERSAL);
  stopsHotfix(await hotfix(), "blocked", /1 changed/);
});

Deno.test("a crash, an empty report, a failed start and an empty result stop a hotfix", async () => {
  await using stack = new AsyncDisposableStack();
  const { hotfix, write } = await setUp(stack);
  await write("../action/action/verify.ts", 'console.log("## Half a report"); throw new Error("A bug");');
  stopsHotfix(await hotfix(), "failed", /A bug/);

  await write("../action/action/verify.ts", "");
  stopsHotfix(await hotfix(), "failed", /::error::No pin was checked/);

  await write("../bin/npx", "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  stopsHotfix(await hotfix(), "failed", /::error::No pin was checked: npx could not start Deno/);

  await write("../action/action/start.sh", "");
  stopsHotfix(await hotfix(), "");
});

Deno.test("the action works in a job that omits npm's optional dependencies", async () => {
  await using stack = new AsyncDisposableStack();
  const { act, home } = await setUp(stack);
  // This cache has the downloads, but not the copy of Deno that npx has already installed.
  const cache = join(home, "npm");
  await Deno.mkdir(cache);
  const usual = (await runTool(["npm", "config", "get", "cache"])).trim();
  await Deno.symlink(join(usual, "_cacache"), join(cache, "_cacache"));
  deploys(await act({ env: { npm_config_omit: "optional", npm_config_cache: cache } }), "stands");
});

Deno.test("the repository's own settings and NODE_OPTIONS have no effect on the action", async () => {
  await using stack = new AsyncDisposableStack();
  const { act, write, home } = await setUp(stack);
  const mark = join(home, "ran");
  await write("deno.json", "{ not JSON");
  await write("package.json", JSON.stringify({ dependencies: { deno: "2.9.6", zod: "0.0.0" } }));
  await write("node_modules/deno/package.json", JSON.stringify({ name: "deno", version: "2.9.6", bin: "x" }));
  await write("node_modules/.bin/deno", `#!/bin/sh\ntouch ${mark}\n`, { mode: 0o755 });
  await write(".npmrc", `registry=http://127.0.0.1:8765/\ncache=${home}/empty\n`);
  await write("../hook.cjs", `require("node:fs").writeFileSync(${JSON.stringify(mark)}, "");`);

  const { stdout } = exits(await act({ flags: ["--env", `NODE_OPTIONS=--require ${home}/hook.cjs`] }), 0);
  assert.match(stdout, /2 pins checked[^]*deployed/);
  assert.ok(!existsSync(mark));
});

Deno.test("git gets the job's home", async () => {
  await using stack = new AsyncDisposableStack();
  const { act, write, sh } = await setUp(stack);
  await write("../ignore", "scratch/\n");
  await write("scratch/decisions.lock", "stale\n");
  exits(await sh("git config --global core.excludesFile '~/ignore'"), 0);
  deploys(await act(), "stands");
  exits(await sh("git config --global --unset core.excludesFile"), 0);
  stops(await act(), 2, /scratch\/decisions\.lock/);
});

// These only build the command, so nothing is sent to the hosted service.
const INPUTS = {
  INPUT_FILES: "decisions.lock",
  INPUT_TOKEN: "rmcp_test",
  INPUT_URL: HOSTED_URL,
};

Deno.test("verify may reach only the host and port of the url input", () => {
  const permissions = (url) =>
    verifyCommand({ ...INPUTS, INPUT_URL: url }).args.filter((word) => word.startsWith("--allow"));
  const others = [
    "--allow-env=RITHMO_MCP_TOKEN,RITHMO_MCP_URL",
    "--allow-read",
    "--allow-run=git",
    "--allow-sys=homedir",
  ];
  assert.deepEqual(permissions("http://[::1]:81/api/mcp"), ["--allow-net=[::1]:81", ...others]);
  assert.deepEqual(permissions("https://record.example/api/mcp"), [
    "--allow-net=record.example:443",
    ...others,
  ]);
  assert.deepEqual(permissions(HOSTED_URL), ["--allow-net=app.rithmo.ai:443", ...others]);
  assert.throws(() => permissions("https://a.example,b.example/api/mcp"), /valid host name/);
  assert.throws(() => permissions(" "), /is blank/);
});

Deno.test("an empty input is refused where a default would be a guess", () => {
  const jobUrl = { RITHMO_MCP_URL: "https://record.example/api/mcp" };
  assert.throws(() => verifyCommand({ ...INPUTS, ...jobUrl }), /RITHMO_MCP_URL is set/);
  assert.throws(() => verifyCommand({ ...INPUTS, INPUT_URL: "" }), /The url input is empty/);
  assert.ok(Deno.readTextFileSync(join(ROOT, "action.yml")).includes(`default: ${HOSTED_URL}\n`));
  assert.throws(() => verifyCommand({ ...INPUTS, INPUT_FILES: " \n" }), /The files input is empty/);
});

Deno.test("each line of the files input is passed on as one name", () => {
  const { args } = verifyCommand({ ...INPUTS, INPUT_FILES: " --demo \r\n\r\nweb shop/decisions.lock\n" });
  assert.deepEqual(args.slice(args.indexOf("--") + 1), ["--demo", "web shop/decisions.lock"]);
});
