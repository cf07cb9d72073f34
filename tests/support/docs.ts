import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.ts";

export const page = (path) => Deno.readTextFileSync(join(ROOT, path));

/** The code blocks under a heading, so that a test runs what a reader would copy. */
export function blocksUnder(path, heading) {
  const section = page(path).split(/^#+ (?=[A-Z].*\n\n)/m).find((part) => part.startsWith(`${heading}\n`));
  assert.ok(section, `${path} has no heading "${heading}"`);
  return [...section.matchAll(/^```\w*\n([^]*?)^```/gm)].map(([, code]) => code);
}
