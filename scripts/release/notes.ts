/** `notes.ts TAG` prints the release's notes. */
import { join } from "node:path";
import { PRODUCT } from "../../lib/cli/context/product.ts";
import { ROOT, runScript } from "../shell.ts";

/** The release's part of the changelog. It fails unless the tag names this version. */
export function notesFor(tag: string, changelog: string): string {
  const { version } = PRODUCT;
  if (tag !== `v${version}`) throw new Error(`The tag is ${tag}, but deno.json has the version ${version}`);
  const section = changelog.split(/^## /m).find((part) => part.split(/\s/)[0] === version);
  const notes = section?.replace(/^.*/, "").trim();
  if (!notes) throw new Error(`CHANGELOG.md has nothing under the heading ${version}`);
  return notes;
}

if (import.meta.main) {
  await runScript(async () =>
    console.log(notesFor(Deno.args[0], await Deno.readTextFile(join(ROOT, "CHANGELOG.md"))))
  );
}
