/** The GitHub Action, run by act from the manual's workflow. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { verifyCommand } from "../../action/command.ts";
import { HOSTED_URL } from "../../lib/record/access.ts";
import { ROOT, run as runTool } from "../../tooling/shell.ts";
import { blocksUnder } from "../support/docs.ts";
import { exits } from "../support/process.ts";
import { runWorkflow, workplace } from "../support/workplace.ts";
import { PATH } from "./built.ts";

const [WORKFLOW] = blocksUnder("docs/ci.md", "GitHub Actions");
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
  const parts = ["action.yml", "action", "cli.ts", "deno.json", "deno.lock", "lib"];
  await runTool(["cp", "--recursive", ...parts, action], { cwd: ROOT });

  const act = ({ workflow = WORKFLOW, flags = [], ...options } = {}) =>
    runWorkflow(place, workflow, {
      flags: ["--local-repository", `OWNER/decisionscope@v0.2.0=${action}`, ...flags],
      env: { DENO_DIR: denoDir },
      ...options,
    });
  return { ...place, act };
}

function stops(printed, code, ...says) {
  const { stdout } = exits(printed, 1);
  assert.match(stdout, new RegExp(`exit status ${code}\\b`));
  assert.doesNotMatch(stdout, /deployed/);
  for (const pattern of says) assert.match(stdout, pattern);
  return stdout;
}

Deno.test("the action is green while the pins stand, and red after a reversal", async () => {
  await using stack = new AsyncDisposableStack();
  const { act, record } = await setUp(stack);
  assert.match(exits(await act(), 0).stdout, /Summary - ## ✅ 2 pins checked[^]*deployed/);

  record.supersede("dark mode", { answer: "Do not ship dark mode." });
  const log = stops(await act(), 3, /Summary - ## ❌ Do not proceed: of 2 pins, 1 changed/);
  assert.ok(log.includes(`::error file=${SERVICE},line=1::Pin changed`), log);
});

Deno.test("the action is red when it cannot check the pins", async () => {
  await using stack = new AsyncDisposableStack();
  const { act, write } = await setUp(stack);
  const unchecked = /Summary - ## ❌ Do not proceed: no pin was checked/;
  stops(await act({ token: "" }), 2, /::error::The token input is empty/, unchecked);
  stops(await act({ token: "rmcp_revoked" }), 1, /Summary - ## ❌ Do not proceed: of 2 pins, 2 not checked/);

  const workflow = WORKFLOW.replace("services/*", "servcies/*");
  stops(await act({ workflow }), 2, /::error::No file matches "servcies\/\*\/decisions.lock"/, unchecked);

  await write("decisions.lock", "# No pin yet\n");
  stops(await act(), 2, /decisions.lock has no pin/, /::error::No pin was checked/, unchecked);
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

// These only build the command, so nothing is sent to the hosted service.
const INPUTS = {
  INPUT_FILES: join(ROOT, "tests/fixtures/pins_format_1.lock"),
  INPUT_TOKEN: "rmcp_test",
  INPUT_URL: HOSTED_URL,
};

Deno.test("verify may reach only the host and port of the url input", () => {
  const permissions = (url) =>
    verifyCommand({ ...INPUTS, INPUT_URL: url }).args.filter((word) => word.startsWith("--allow"));
  const others = ["--allow-env=RITHMO_MCP_TOKEN,RITHMO_MCP_URL", "--allow-read=."];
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
  assert.throws(() => verifyCommand({ ...INPUTS, INPUT_FILES: "{README,typo}.md" }), /has braces/);
  assert.ok(Deno.readTextFileSync(join(ROOT, "action.yml")).includes(`default: ${HOSTED_URL}\n`));
  assert.throws(() => verifyCommand({ ...INPUTS, INPUT_FILES: " \n" }), /The files input is empty/);
});

Deno.test("a file that several lines match is checked once", () => {
  const files = [INPUTS.INPUT_FILES, join(ROOT, "tests/**/pins_format_1.*")].join("\r\n");
  const { args } = verifyCommand({ ...INPUTS, INPUT_FILES: files });
  assert.deepEqual(args.slice(args.indexOf("--") + 1), [INPUTS.INPUT_FILES]);
});
