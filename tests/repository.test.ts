import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run } from "../scripts/shell.ts";

// Git for Windows checks a link out as a text file, and a link may point outside the clone.
Deno.test("no symbolic link is committed", { ignore: !existsSync(join(ROOT, ".git")) }, async () => {
  const entries = await run(["git", "ls-files", "--stage"], { cwd: ROOT });
  assert.deepEqual(entries.match(/(?<=^120000 .*\t).*/gm) ?? [], []);
});
