import assert from "node:assert/strict";
import { existsSync, globSync } from "node:fs";
import { dirname, join } from "node:path";
import { COMMANDS } from "../lib/cli/command_table.ts";
import watch from "../lib/cli/commands/watch.ts";
import { flagsOf, globalFlags } from "../lib/cli/context/command.ts";
import { pictures } from "../scripts/pictures.ts";
import { ROOT } from "../scripts/shell.ts";
import { page } from "./support/docs.ts";

const PAGES = globSync(["*.md", "docs/*.md"], { cwd: ROOT });
const anchorsOf = (path) =>
  page(path).match(/(?<=^#+ ).*/gm).map((heading) =>
    heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
  );

Deno.test("the pictures show today's output", async () => {
  const drawn = await pictures();
  assert.equal(drawn.size, 3);
  for (const [path, svg] of drawn) {
    assert.ok(page(path) === svg, `${path} is out of date: run deno task pictures`);
  }
});

Deno.test("every link leads somewhere, and every JSON block parses", () => {
  assert.ok(PAGES.length > 2);
  for (const path of PAGES) {
    for (const [link, name, anchor] of page(path).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)/g)) {
      const target = name ? join(dirname(path), name) : path;
      assert.ok(
        existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor)),
        `${path}: ${link}`,
      );
    }
    for (const [, json] of page(path).matchAll(/^```json\n([^]*?)^```/gm)) JSON.parse(json);
  }
});

Deno.test("the manual has every command and error code, and the defaults that the code has", () => {
  const manual = page("docs/commands.md");
  for (const name of Object.keys(COMMANDS)) assert.match(manual, new RegExp(`^\\|[^|]*\`${name}\\b`, "m"));
  for (const [name, { default: value }] of Object.entries(flagsOf({ flags: globalFlags }))) {
    assert.match(manual, new RegExp(`--${name}[^|]*\\| ${value || ""} +\\|`));
  }
  assert.ok(page("docs/feed.md").includes(`default ${flagsOf(watch).interval.default}`));
  const codes = page("lib/support/errors.ts").match(/(?<=^ {2}\| ")\w+/gm);
  for (const code of codes) assert.ok(page("docs/library.md").includes(`\`${code}\``), code);
});
