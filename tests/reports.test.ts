import * as fc from "fast-check";
import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import widthOf from "string-width";
import { plainText } from "../lib/cli/render/layout.ts";
import { wordDiff } from "../lib/cli/render/word_diff.ts";
import { folderWith, isWindows } from "./support/folder.ts";
import { outsideCode, SLY, WORKFLOW_COMMAND } from "./support/markup.ts";
import { exits } from "./support/process.ts";
import { found, pinOf, SEEDED, toLines } from "./support/samples.ts";
import { answer, scripted, status } from "./support/scripted.ts";

const slyResult = {
  ...found,
  answer: SLY,
  conditions: SLY,
  rationale: SLY,
  owner: { name: SLY },
  source: { system: SLY, url: SLY },
};
const record = scripted((request) => {
  const { question } = request.params.arguments;
  if (question === "down") return status(503, {}, `x${SLY}`);
  return answer(request, { same: found, held: { ...slyResult, status: "blocked" } }[question] ?? slyResult);
});
const MIXED = toLines(["same", SLY, "held", "down"].map((question) => pinOf(question)));

Deno.test("the exit code does not depend on the format", async () => {
  for (const [question, code] of [["same", 0], ["down", 1], ["held", 3], ["other", 3]]) {
    using folder = folderWith({ d: toLines([pinOf(question)]) });
    for (const format of ["text", "json", "markdown", "junit"]) {
      const { stdout, stderr } = exits(
        await folder.run(["verify", "d", "--format", format, "--annotate"], { record }),
        code,
      );
      assert.equal(/Do not proceed/.test(stderr), code !== 0);
      if (format === "markdown") assert.equal(/^## ✅/.test(stdout), code === 0);
      if (format === "markdown" || format === "junit") assert.match(stderr, /\[d:1\]/);
    }
  }
});

Deno.test("no format lets text from the record or a pin become a workflow command or a control character", async () => {
  using folder = folderWith({ d: MIXED });
  const commands = ["text", "json", "markdown", "junit"].map((format) => ["verify", "d", "--format", format]);
  for (
    const args of [...commands, ["pin", "--refresh", "--file", "d"], ["pin", SLY, "--file", "d"], [
      "ask",
      SLY,
    ], ["ask", "held"]]
  ) {
    const { stdout, stderr } = await folder.run(args, { record });
    assert.match(stdout + stderr, /@everyone/);
    for (const text of [stdout, stderr]) {
      assert.doesNotMatch(text, WORKFLOW_COMMAND, args.join(" "));
      assert.doesNotMatch(text, /(?![\n\t])\p{Cc}|\uffff/u);
    }
  }
});

Deno.test("in Markdown, the record's text is only inside code", async () => {
  using folder = folderWith({ d: MIXED });
  const { stdout } = await folder.run(["verify", "d", "--format", "markdown"], { record });
  assert.match(
    stdout,
    /^## .*of 4 pins, 1 changed, 1 on hold, 1 not checked[^]*### Changed[^]*### On hold[^]*### Not checked[^]*### Still standing/,
  );
  assert.doesNotMatch(outsideCode(stdout), /everyone|<b>|evil|#12/);
});

Deno.test("JUnit counts failures and errors apart, and escapes markup", async () => {
  using folder = folderWith({ d: MIXED, e: toLines([pinOf("same")]) });
  const { stdout } = await folder.run(["verify", "d", "e", "--format", "junit"], { record });
  assert.deepEqual(
    stdout.match(/tests="\d" failures="\d" errors="\d"/g).map((totals) => totals.match(/\d/g).join()),
    ["5,2,1", "4,2,1", "1,0,0"],
  );
  assert.deepEqual(stdout.match(/(?<=<)(failure|error) type="\w+"/g), [
    'failure type="changed"',
    'failure type="hold"',
    'error type="error"',
  ]);
  assert.doesNotMatch(stdout, /<b>|&(?!(amp|lt|gt|quot|apos);)|\]\]>/);
});

Deno.test("an annotation is one line for each pin that does not stand, with its place escaped", async () => {
  const name = isWindows ? "a,b%" : "a,b:%";
  using folder = folderWith({ [name]: MIXED });
  const lines = (await folder.run(["verify", name, "--annotate"], { record })).stderr.split("\n").filter((
    line,
  ) => WORKFLOW_COMMAND.test(line));
  assert.deepEqual(
    lines.map((line) => line.split("::")[1]),
    [2, 3, 4].map((line) => `error file=${encodeURIComponent(name)},line=${line}`),
  );
  assert.ok(lines.every((line) => !/%(?!25|0A|2C|3A)|##\[/.test(line)));
});

Deno.test("the words that differ are marked, in any script, and both texts stay whole", () => {
  assert.equal(
    wordDiff("Ship it, in May.", "Do NOT ship it in May.").marked,
    "[-Ship-]{+Do NOT ship+} it[-,-] in May.",
  );
  assert.match(
    wordDiff("新しい画面を三月に公開します。", "新しい画面を四月に公開します。").marked,
    /^新しい画面を\[-三月?-\]\{\+四月?\+\}/,
  );
  const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "出", "."), maxLength: 20 });
  fc.assert(
    fc.property(text, text, (a, b) => {
      const { before, after } = wordDiff(a, b);
      assert.deepEqual([plainText(before), plainText(after)], [a, b]);
    }),
    SEEDED,
  );
  const [a, b] = ["a", "b"].map((letter) => Array.from({ length: 2000 }, (_, n) => letter + n).join(" "));
  assert.equal(wordDiff(a, b).marked, `[-${a}-]{+${b}+}`);
});

Deno.test("on a terminal the different words are coloured, and only the command may pass the edge", async () => {
  const tail = " 新しいオンボーディングは、すべてのプランに提供します。 And a long English tail follows it."
    .repeat(3);
  using folder = folderWith({
    d: toLines([pinOf("A question that is long enough to pass the edge", `Ship${tail}`)]),
  });
  const record = scripted((request) => answer(request, { ...found, answer: `Cancel${tail}` }));
  const { stdout } = await folder.run(["verify", "d"], {
    record,
    terminals: ["stdout"],
    hasColour: true,
    columns: 60,
  });
  assert.ok(stdout.includes("\x1b[31;4mShip\x1b[0m") && stdout.includes("\x1b[32;1;4mCancel\x1b[0m"));
  const plain = stripVTControlCharacters(stdout);
  assert.deepEqual(plain.split("\n").filter((line) => widthOf(line) > 60).map((line) => line.slice(0, 19)), [
    "  decisionscope pin",
  ]);
  assert.equal(plain.replace(/[\s│]/g, "").split(tail.replace(/\s/g, "")).length - 1, 2);
});

Deno.test("a saved report says so if it is from the demo", async () => {
  using folder = folderWith({ d: toLines([pinOf("same")]) });
  for (const format of ["markdown", "junit"]) {
    for (const flags of [[], ["--demo"]]) {
      const { stdout } = await folder.run(["verify", "d", "--format", format, ...flags], { record });
      assert.equal(/sample decisions/.test(stdout), flags.length > 0);
    }
  }
});
