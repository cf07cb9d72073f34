/** `notes.ts TAG` prints the release's notes. */
import { join } from "node:path";
import { notesFor } from "../../tooling/release/notes.ts";
import { ROOT, runScript } from "../../tooling/shell.ts";

await runScript(async () =>
  console.log(notesFor(Deno.args[0], await Deno.readTextFile(join(ROOT, "CHANGELOG.md"))))
);
