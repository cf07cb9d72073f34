import assert from "node:assert/strict";
import { mock } from "node:test";
import { isNestedTooDeeply } from "../lib/support/json.ts";
import { parsePins } from "../mod.ts";
import { folderWith } from "./support/folder.ts";
import { scripted, status } from "./support/scripted.ts";

const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

Deno.test("only brackets outside strings count, and only those that are open at once", () => {
  const texts = [
    [nested(500), false],
    [`\ufeff ${nested(501)}`, true],
    [`${'{"a":'.repeat(501)}1${"}".repeat(501)}`, true],
    [`[${"[],".repeat(1000)}1]`, false],
    [JSON.stringify([`\\"${nested(501)}`]), false],
    [`["\\\\",${nested(501)}]`, true],
    [`# ${nested(501)}`, false],
  ];
  assert.deepEqual(texts.map(([text]) => isNestedTooDeeply(text)), texts.map(([, isTooDeep]) => isTooDeep));
});

Deno.test("deep nesting is refused by name before it is parsed, on every way in", async () => {
  const deep = nested(5000);
  using folder = folderWith({ deep: `${deep}\n` });
  const record = scripted(() => status(200, { "content-type": "application/json" }, deep));
  const parse = mock.method(JSON, "parse");
  try {
    for (
      const args of [
        ["whoami"],
        ["verify", "deep"],
        ["hook"],
        ["list", "--log", "deep"],
        ["mirror", "deep"],
        ["mcp"],
      ]
    ) {
      const { stdout, stderr } = await folder.run(args, { record, stdin: `${deep}\n` });
      assert.match(stdout + stderr, /nested more than 500 levels/, args.join(" "));
    }
    assert.throws(() => parsePins(deep), { code: "invalid_argument" });
    assert.ok(!parse.mock.calls.some(({ arguments: [text] }) => text.includes(deep)));
  } finally {
    parse.mock.restore();
  }
});
