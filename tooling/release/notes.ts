import { PRODUCT } from "../../lib/cli/product.ts";

/** The release's part of the changelog. It fails unless the tag names this version. */
export function notesFor(tag: string, changelog: string): string {
  const { version } = PRODUCT;
  if (tag !== `v${version}`) throw new Error(`The tag is ${tag}, but deno.json has the version ${version}`);
  const section = changelog.split(/^## /m).find((part) => part.split(/\s/)[0] === version);
  const notes = section?.replace(/^.*/, "").trim();
  if (!notes) throw new Error(`CHANGELOG.md has nothing under the heading ${version}`);
  return notes;
}
