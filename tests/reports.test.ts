import * as fc from "fast-check";
import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import widthOf from "string-width";
import { wordDiff } from "../lib/cli/gates/word_diff.ts";
import { plainText } from "../lib/cli/render/layout.ts";
import { folderWith, isWindows } from "./support/folder.ts";
import { outsideCode, SLY, WORKFLOW_COMMAND } from "./support/markup.ts";
import { pin2Of, recordWith, replacing } from "./support/pins.ts";
import { exits } from "./support/process.ts";
import { found, identity, pinOf, SEEDED, toLines } from "./support/samples.ts";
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
  if (request.params.name === "whoami") return answer(request, { ...identity, org_id: `org ${SLY}` });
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
  const commands = ["text", "json", "markdown", "junit"].map((format) => ["verify", "d", "--format", format]);
  for (
    const args of [...commands, ["pin", "--refresh", "--file", "d"], ["pin", SLY, "--file", "d"], [
      "ask",
      SLY,
    ], ["ask", "held"]]
  ) {
    using folder = folderWith({ d: MIXED });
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

Deno.test("the words that differ are marked, in any script, and both texts stay whole", async () => {
  assert.equal(
    wordDiff("Ship it, in May.", "Do NOT ship it in May.").marked,
    "[-Ship-]{+Do NOT ship+} it[-,-] in May.",
  );
  assert.match(
    wordDiff("新しい画面を三月に公開します。", "新しい画面を四月に公開します。").marked,
    /^新しい画面を\[-三月?-\]\{\+四月?\+\}/,
  );
  const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "出", "."), maxLength: 20 });
  await fc.assert(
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
  assert.ok(stdout.includes("\x1b[31;4mShip\x1b[0m") && stdout.includes("\x1b[33;1;4mCancel\x1b[0m"));
  const plain = stripVTControlCharacters(stdout);
  assert.deepEqual(plain.split("\n").filter((line) => widthOf(line) > 60).map((line) => line.slice(0, 19)), [
    "  decisionscope lis",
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

Deno.test("annotations put changed and held pins before those that were not checked", async () => {
  using folder = folderWith({
    d: toLines(["down", "held", "down", "other"].map((question) => pinOf(question))),
  });
  const { stderr } = await folder.run(["verify", "d", "--annotate"], { record });
  assert.deepEqual(stderr.match(/(?<=^::error file=d,line=)\d/gm), ["2", "4", "1", "3"]);
});

Deno.test("JUnit has a document for every failure before a check", async () => {
  using folder = folderWith({ d: MIXED, bad: "<b>" });
  for (
    const [args, code, says, token] of [[["gone"], 2, /gone/], [["bad"], 2, /&lt;b&gt;/], [
      ["d", "--nope"],
      2,
      /nope/,
    ], [["d"], 1, /TOKEN/, ""]]
  ) {
    const scene = { record: { ...record, token: token ?? record.token } };
    const { stdout } = exits(await folder.run(["verify", "--format=junit", ...args], scene), code);
    assert.match(
      stdout,
      /^<\?xml[^]*<testsuites [^>]*tests="1" failures="0" errors="1"[^]*<error [^]*<\/testsuites>\n$/,
    );
    assert.match(stdout, says);
  }
});

Deno.test("the action gets the code for an outage only if every pin that does not stand has a transient error", async () => {
  const results = { down: () => status(503), refused: () => status(401), changed: { answer: "No." } };
  for (
    const [questions, whoami, isOutage] of [
      [["same", "down"], undefined, true],
      [["same"], results.down, true],
      [["same"], undefined, false],
      [["down", "changed"], undefined, false],
      [["down", "refused"], undefined, false],
      [["down"], results.refused, false],
      [["down"], { org_id: "org_other" }, false],
    ]
  ) {
    using folder = folderWith({ d: toLines(questions.map((question) => pin2Of(question))) });
    for (const hasOutageCode of [true, false]) {
      const { code } = await folder.run(["verify", "d"], {
        record: recordWith({ ...results, whoami }),
        hasOutageCode,
      });
      assert.equal(code === 75, isOutage && hasOutageCode, `${questions} ${whoami}`);
    }
  }
});

Deno.test("one change is one block with its first 20 places, and a row per pin for machines", async () => {
  const names = Array.from({ length: 22 }, (_, n) => `s${n + 10}`);
  const files = Object.fromEntries(
    names.map((name) => [name, toLines([pin2Of("q", "Old."), pin2Of("gone")])]),
  );
  using folder = folderWith({ ...files, other: toLines([pin2Of("q", "Older.")]) });
  const record = recordWith({ q: replacing("Old."), gone: { status: "dropped" } });
  const report = (...flags) => folder.run(["verify", ...names, "other", ...flags], { record });
  for (const format of ["text", "markdown"]) {
    const { stdout } = await report("--format", format);
    assert.deepEqual(stdout.match(/replaced: |unknown: |dropped or replaced/g), [
      "replaced: ",
      "dropped or replaced",
      "unknown: ",
    ]);
    assert.match(stdout, /s10:1[^]*s29:1`?, and 2 other pins/);
    assert.ok(stdout.includes(`decisionscope pin --refresh ${names.join(" ")}\n`));
    assert.match(stdout, /narrower question[^]*pin q --file other --expect/);
  }
  assert.equal((await report("--json")).stdout.match(/"relation":"replaced","confidence":0.8/g).length, 22);
  assert.equal((await report("--format=junit")).stdout.match(/Relation: replaced/g).length, 22);
  assert.equal((await report("--annotate")).stderr.match(/^::error.*Relation: replaced/gm).length, 22);
});

Deno.test("a question that finds another entry, or none, is first taken for a dropped decision", async () => {
  const pinned = `Ship the "new" $(onboarding) flow to every plan, region and language in May, not before.`;
  const search =
    'decisionscope list --search "Ship onboarding flow every plan region language before" --allow-http';
  using folder = folderWith({ a: toLines([pin2Of("q", pinned)]), b: toLines([pin2Of("q", pinned)]) });
  for (
    const [result, isSuspect] of [[{}, true], [{ result: "no_record" }, true], [replacing(pinned), false]]
  ) {
    const record = recordWith({ q: result });
    const printed = (args, scene) => folder.run([...args, "--allow-http"], { record, ...scene });
    for (
      const report of [
        (await printed(["verify", "a"])).stdout,
        (await printed(["verify", "a", "b", "--format=markdown"])).stdout,
        (await printed(["verify", "--format=junit"], { stdin: folder.read("a") })).stdout.replaceAll(
          "&quot;",
          '"',
        ),
        (await printed(["verify", "a", "--json", "--annotate"])).stderr,
        (await printed(["pin", "--refresh", "a"], { terminals: ["stdin", "stderr"], columns: 100 })).stderr,
      ]
    ) {
      const [before, after = ""] = report.split(search);
      assert.equal(
        /may have been dropped/.test(before) && /remove\s[^]*this pin/.test(after),
        isSuspect,
        report,
      );
      assert.doesNotMatch(before, /narrower|delete/);
    }
  }
});

Deno.test("a pin that stands shows its answer, on one line that fits", async () => {
  const answer = `Do not ship\n${"決定".repeat(60)}`;
  using folder = folderWith({ a: toLines([pin2Of("q", answer)]) });
  const report = (args, scene) =>
    folder.run(["verify", "a", ...args], { record: recordWith({ q: { answer } }), ...scene });
  const lines = exits(await report([], { terminals: ["stdout"], columns: 50 }), 0).stdout.split("\n");
  assert.match(lines[1], /^ +Answer │ Do not ship (決定){5}決?…$/);
  assert.match(lines[2], /^1 pin checked/);
  assert.match(exits(await report(["--format=markdown"]), 0).stdout, /`q` in `a:1`: `Do not ship 決定/);
});

Deno.test("the advice to remove a pin never leaves an empty file", async () => {
  const gone = pin2Of("gone");
  using folder = folderWith({
    only: toLines([gone]),
    "also only": toLines([gone]),
    shared: toLines([gone, pin2Of("q")]),
  });
  const report = async (...args) =>
    exits(await folder.run(["verify", ...args], { record: recordWith({ gone: { status: "dropped" } }) }), 3)
      .stdout;
  assert.match(await report("shared"), /delete its line/);
  assert.doesNotMatch(await report("shared"), /git rm/);
  assert.match(await report("shared", "only", "also only"), /\n {2}git rm only "also only"\n/);
  assert.match(await report("only", "--format=junit"), /git rm only/);
});

Deno.test("a pin of another organization has its error and advice once, and one from the demo says so", async () => {
  using folder = folderWith({ a: toLines([pin2Of("q", "Yes.", { org_id: "org_other" })]) });
  exits(await folder.run(["--demo", "pin", "dark mode", "--file", "demo"], { record: {} }), 0);
  for (const command of [["verify"], ["pin", "--refresh"]]) {
    for (const [name, advice] of [["a", /Check the token/g], ["demo", /made with --demo.*Delete it/g]]) {
      const { stdout, stderr } = exits(await folder.run([...command, name], { record: recordWith() }), 1);
      const counts = [/belongs to organization/g, advice].map((words) =>
        (stdout + stderr).match(words).length
      );
      assert.deepEqual(counts, [1, 1]);
    }
  }
});

Deno.test("on a terminal, errors, holds and conclusions wrap between words, and a command stays whole", async () => {
  using folder = folderWith({ a: toLines([pin2Of("held")]) });
  const record = recordWith({ held: { status: "blocked" } });
  const example = 'decisionscope pin "Are we shipping dark mode?"';
  for (
    const args of [["ask", "held"], ["verify", "a"], ["verify", "absent"], ["pin", "--refresh", "a"], ["pin"]]
  ) {
    const piped = (await folder.run(args, { record })).stderr;
    const { stderr } = await folder.run(args, { record, terminals: ["stderr"], columns: 40 });
    const last = (text) => text.trim().split(/\s+/).slice(-12);
    assert.deepEqual(last(stderr), last(piped));
    const wide = stripVTControlCharacters(stderr).split(/[\r\n]/).filter((line) =>
      line.length > 40 && !line.includes("https:")
    );
    assert.deepEqual(wide, args.length === 1 ? [example] : []);
  }
});
