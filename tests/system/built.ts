/** What `deno task compile` left in dist/. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { bundleCommand } from "../../scripts/build.ts";
import { ROOT } from "../../scripts/shell.ts";

export const DIST = join(ROOT, "dist");
export const EXECUTABLE = join(DIST, "decisionscope");
assert.ok(existsSync(EXECUTABLE), "These tests need the executable: run deno task compile first");

export const FORMS = { bundle: bundleCommand(join(DIST, "bundle")), executable: [EXECUTABLE] };
export const PATH = `${DIST}:${Deno.env.get("PATH")}`;
