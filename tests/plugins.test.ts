import assert from "node:assert/strict";
import config from "../deno.json" with { type: "json" };
import { HOOK_DEADLINE_SECONDS } from "../lib/support/limits.ts";
import { page } from "./support/docs.ts";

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
