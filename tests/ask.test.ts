import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import widthOf from "string-width";
import { unavailable } from "../lib/testing/ledger.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { exits, fails } from "./support/process.ts";
import { found } from "./support/samples.ts";
import { answer, scripted } from "./support/scripted.ts";

const ask = (result, flags = [], scene = {}) =>
  runInProcess(["ask", "Ship?", "--retries", "0", ...flags], {
    record: scripted((request) => answer(request, result)),
    ...scene,
  });

Deno.test("a pipe gets the answer alone, and stderr what the text would hide", async () => {
  assert.deepEqual(await ask(found), { code: 0, stdout: "Ship it in May.\n", stderr: "", screen: "" });
  const { stdout, stderr } = await ask({
    ...found,
    answer: "a\x1b[2J\nb",
    conditions: "After\nreview.",
  });
  assert.deepEqual([stdout, stderr], [
    "a\\u001b[2J\nb\n",
    `Conditions: After review.\n`,
  ]);
});

Deno.test("a blocked decision is a hold, and a terminal still shows what was decided", async () => {
  const blocked = { ...found, status: "blocked", conditions: "After review." };
  fails(await ask(blocked), 3, /^Hold: .*"blocked".*Ship it in May.*Amara/);
  fails(
    await ask(blocked, [], { terminals: ["stdout", "stderr"] }),
    3,
    /^ON HOLD[^]*After review[^]*slack.example[^]*Do not proceed/,
  );
});

Deno.test("a hold exits 3, and an unavailable record 1, with or without --json", async () => {
  for (
    const [result, code, reason] of [[{ result: "no_record" }, 3, "no_record"], [
      unavailable(),
      1,
      "record_unavailable",
    ]]
  ) {
    fails(await ask(result, ["--explain"]), code, code === 3 ? /^Hold: .*\nDo not proceed/ : /Try again/);
    const verdict = JSON.parse(exits(await ask(result, ["--json"]), code).stdout);
    assert.deepEqual([verdict.verdict, verdict.reason, verdict.result], ["hold", reason, result]);
  }
  assert.equal(
    (await ask(found, ["--json"])).stdout,
    `${JSON.stringify({ verdict: "answer", answer: found.answer, result: found })}\n`,
  );
});

Deno.test("the card has the facts and the timeline", async () => {
  const supersedes = { answer: "Wait.", decided_at: "2026-01-05T23:30:00-08:00", supersedes: null };
  const { stdout } = await ask({ ...found, conditions: "After review.\n::error::Not ours", supersedes }, [
    "--explain",
    "--owner",
    "Ama",
  ]);
  assert.equal(
    stdout,
    `Ship? (owner: Ama)

┃ Ship it in May.

  Conditions │ After review.
             │ ::error::Not ours
      Status │ open, confirmed
       Owner │ Amara
     Decided │ 2026-02-10
      Source │ slack C1/2
             │ https://slack.example/C1/2
  Confidence │ 0.8

It replaced, newest first:
  2026-01-05 │ Wait.
`,
  );
});

Deno.test("the card fits a terminal, and loses no text, with Japanese and a 12-deep history", async () => {
  const text =
    "新しいオンボーディングは、すべてのプランに3月4日から提供します。 And a long English tail follows it. "
      .repeat(4);
  let supersedes = null;
  for (let n = 0; n < 12; n++) supersedes = { answer: text, decided_at: "2025-01-01T00:00:00Z", supersedes };
  for (const columns of [60, 120]) {
    const { stdout } = await ask({ ...found, answer: text, supersedes }, [], {
      terminals: ["stdout"],
      columns,
      hasColour: true,
    });
    const plain = stripVTControlCharacters(stdout);
    assert.notEqual(plain, stdout);
    assert.ok(plain.split("\n").every((line) => widthOf(line) <= columns));
    assert.equal(plain.replace(/[\s┃│]/g, "").split(text.replace(/\s/g, "")).length - 1, 13);
  }
});

Deno.test("the card survives fields of any type, and escapes every one", async () => {
  for (const odd of [null, 7, [], { state: {} }, "\x1b[2J\u202e"]) {
    const inner = { name: odd, system: odd, url: odd, label: odd, answer: odd, decided_at: odd, claim: odd };
    for (const value of [odd, inner]) {
      const fields = Object.fromEntries(
        [...Object.keys(found), "subject", "observation"].map((key) => [key, value]),
      );
      const { stdout } = exits(
        await ask({ ...fields, result: "found", answer: "Go.", status: "open", conditions: null }, [
          "--explain",
        ]),
        0,
      );
      assert.ok(!["\x1b", "\u202e", "undefined", "[object"].some((stray) => stdout.includes(stray)), stdout);
    }
  }
});
