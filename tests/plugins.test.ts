import assert from "node:assert/strict";
import config from "../deno.json" with { type: "json" };
import { AFTER_TOOL_EVENTS, EDIT_TOOLS } from "../lib/startup/hook/hosts.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { HOOK_DEADLINE_SECONDS } from "../lib/support/limits.ts";
import { page } from "./support/docs.ts";
import { TOKEN, toLines } from "./support/samples.ts";

const jsonAt = (path) => JSON.parse(page(`plugins/${path}`));

Deno.test("the plugins have the version in deno.json", () => {
  for (const path of ["agents/.claude-plugin/plugin.json", "gemini/gemini-extension.json"]) {
    assert.equal(jsonAt(path).version, config.version, `Set the version in plugins/${path}`);
  }
});

Deno.test("each host waits longer than the hook's deadline, since it would go ahead after its own timeout", () => {
  for (const [plugin, unitsPerSecond] of [["agents", 1], ["gemini", 1000]]) {
    const hooks = Object.values(jsonAt(`${plugin}/hooks/hooks.json`).hooks).flat().flatMap(({ hooks }) =>
      hooks
    );
    assert.ok(hooks.length >= 2);
    for (const { timeout } of hooks) assert.ok(timeout > HOOK_DEADLINE_SECONDS * unitsPerSecond, plugin);
  }
});

Deno.test("the matcher has every edit tool that is named as Claude Code's and Cursor's are", () => {
  const matched = jsonAt("agents/hooks/hooks.json").hooks.PreToolUse[0].matcher.split("|");
  assert.deepEqual(EDIT_TOOLS.filter((tool) => /^[A-Z]/.test(tool) && !matched.includes(tool)), []);
});

Deno.test("the plugins' server has no default address, and their hooks also run after a shell tool", async () => {
  for (const path of ["agents/.claude-plugin/plugin.json", "gemini/gemini-extension.json"]) {
    const stdin = toLines([{ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "whoami" } }]);
    const record = { token: TOKEN, fetch: () => assert.fail("it sent a request") };
    const { stdout } = await runInProcess(jsonAt(path).mcpServers.decisionscope.args, { record, stdin });
    assert.match(JSON.parse(stdout).result.content[0].text, /RITHMO_MCP_URL is not set/);
  }
  const events = ["agents", "gemini"].flatMap((plugin) =>
    Object.keys(jsonAt(`${plugin}/hooks/hooks.json`).hooks)
  );
  // Cursor reads Claude Code's file, and starts the same names in lower case.
  const inFiles = AFTER_TOOL_EVENTS.map((event) => event[0].toUpperCase() + event.slice(1));
  assert.deepEqual(inFiles.filter((event) => !events.includes(event)), []);
});
