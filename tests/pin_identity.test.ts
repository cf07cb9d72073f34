/** A pin knows its organization and its entry. */
import assert from "node:assert/strict";
import { createTestRecord } from "../lib/testing/mod.ts";
import { pin, verify } from "../mod.ts";
import { folderWith } from "./support/folder.ts";
import { AT_A_TERMINAL, entry, pin2Of, recordWith, replacing } from "./support/pins.ts";
import { exits, fails, until } from "./support/process.ts";
import { found, identity, pinOf, toLines } from "./support/samples.ts";
import { answer, scripted, status } from "./support/scripted.ts";

const STAGING = { org_id: "org_staging" };
const outcomesOf = async (record, pins) =>
  (await verify(record.client, pins)).map((check) => check.error?.code ?? check.relation ?? check.state);

Deno.test("a change has the relation of the first rule that fits", async () => {
  const other = { answer: "Another." };
  const deep = { supersedes: { answer: "Between.", supersedes: { answer: found.answer } } };
  for (
    const [id, result, expected] of [
      ["a", entry("a"), "stands"],
      ["a", {}, "stands"],
      [null, entry("b"), "stands"],
      ["a", replacing(found.answer, entry("b")), "stands"],
      ["a", entry("b"), "unknown"],
      ["a", replacing("Something else.", entry("b")), "unknown"],
      ["a", { ...entry("b"), conditions: "If." }, "unknown"],
      ["a", { ...entry("b"), ...other }, "unknown"],
      ["a", { ...entry("b"), ...other, ...deep }, "replaced"],
      ["a", { ...entry("a"), ...other, ...deep }, "replaced"],
      [null, replacing(found.answer, { conditions: "If." }), "replaced"],
      ["a", { ...entry("a"), ...other }, "edited"],
      ["a", { conditions: "If." }, "edited"],
      [null, { conditions: "If." }, "edited"],
      ["a", other, "unknown"],
      [null, other, "unknown"],
      [null, { ...entry("b"), ...other }, "unknown"],
      ["s", { result: "found_record", subject: { subjectId: "s", currentAnswer: "New." } }, "edited"],
      ["s", { result: "found_record", subject: { subjectId: "t", currentAnswer: found.answer } }, "unknown"],
    ]
  ) {
    assert.deepEqual(await outcomesOf(recordWith({ q: result }), [pin2Of("q", found.answer, { id })]), [
      expected,
    ], JSON.stringify([id, result]));
  }
});

Deno.test("an editor's other encoding of the pinned answer does not change the relation", async () => {
  const [composed, pinned] = ["NFC", "NFD"].map((form) => "Ship the café page.".normalize(form));
  const record = recordWith({
    replaced: replacing(composed),
    edited: { answer: composed, conditions: "If." },
  });
  const pins = [pin2Of("replaced", pinned), pin2Of("edited", pinned)];
  assert.deepEqual(await outcomesOf(record, pins), ["replaced", "edited"]);
});

Deno.test("a pin of another organization is an error, whatever the record answered", async () => {
  const results = { changed: { answer: "No." }, held: { status: "blocked" }, down: () => status(503) };
  const pins = ["same", ...Object.keys(results)].map((question) => pin2Of(question));
  const record = recordWith({ ...results, whoami: STAGING });
  assert.deepEqual(await outcomesOf(record, [...pins, pinOf("same")]), [
    ...pins.map(() => "wrong_organization"),
    "stands",
  ]);
  assert.equal(record.seen.filter(({ params }) => params.name === "whoami").length, 1);

  for (const [code, name] of [[503, "http_error"], [403, "forbidden"]]) {
    const silent = recordWith({ ...results, whoami: () => status(code) });
    assert.deepEqual(await outcomesOf(silent, pins), [name, "unknown", "hold", name]);
  }
});

Deno.test("whoami runs beside the queries, and only if a pin names an organization", async () => {
  const waiting = [];
  const { client, seen } = scripted((request) =>
    new Promise((resolve) => waiting.push(() => resolve(answer(request, { ...found, ...identity }))))
  );
  for (const [make, requests] of [[pinOf, 8], [pin2Of, 9]]) {
    const checks = verify(client, Array.from({ length: 8 }, (_, n) => make(`q${n}`)));
    await until(() => waiting.length >= requests);
    for (const reply of waiting.splice(0)) reply();
    assert.ok((await checks).every(({ state }) => state === "stands"));
    assert.equal(seen.splice(0).length, requests);
  }
});

Deno.test("the conclusion names the record, and format 1 is mentioned once", async () => {
  using folder = folderWith({ new: toLines([pin2Of("q")]), old: toLines([pinOf("q"), pinOf("r")]) });
  const report = (args, results) => folder.run(["verify", ...args], { record: recordWith(results) });
  assert.match(
    exits(await report(["new"]), 0).stdout,
    /\]\n.*Answer.*\n1 pin checked.*record\.test, organization org_acme\)\n$/,
  );
  assert.match(
    exits(await report(["new", "--format=markdown"]), 0).stdout,
    /record\.test, organization org_acme/,
  );
  assert.match(
    exits(await report(["new"], { whoami: STAGING }), 1).stderr,
    /"org_acme".*"org_staging"[^]*record\.test, organization org_staging/,
  );
  const { stdout, stderr } = exits(await report(["new", "old"]), 0);
  assert.deepEqual((stdout + stderr).match(/.*format 1.*\n.*/g), [
    "2 pins of format 1 could stand in any organization's record. To upgrade:\n  decisionscope pin --refresh old",
  ]);
});

Deno.test("nothing is written if whoami fails, or to a file that has another organization's pin", async () => {
  const files = {
    mixed: toLines([pinOf("same"), pinOf("q", "Old."), pin2Of("same", found.answer, STAGING)]),
    own: toLines([pinOf("same"), pinOf("q", "Old.")]),
  };
  using folder = folderWith(files);
  const results = { q: replacing("Old."), held: { status: "blocked" } };
  const silent = { record: recordWith({ ...results, whoami: () => status(500) }) };
  for (const args of [["--refresh", "--accept-all", "own"], ["new", "--file", "own"], ["new"]]) {
    fails(await folder.run(["pin", ...args], silent), 1, /500/);
  }
  const scene = { record: recordWith(results), terminals: AT_A_TERMINAL, replies: ["y", "y"] };
  for (const question of ["new", "q", "held"]) {
    fails(
      await folder.run(["pin", question, "--file", "mixed"], scene),
      1,
      /mixed:3.*org_staging.*org_acme/s,
    );
  }
  assert.deepEqual({ mixed: folder.read("mixed"), own: folder.read("own") }, files);

  fails(await folder.run(["pin", "--refresh", "mixed", "own"], scene), 1, /Nothing was written in mixed/);
  assert.deepEqual([folder.read("mixed"), folder.read("own")], [
    files.mixed,
    toLines([pin2Of("same"), pin2Of("q")]),
  ]);
});

Deno.test("the test record can make a question find another entry, which a narrower question avoids", async () => {
  const record = createTestRecord();
  const client = record.client();
  const pins = [
    await pin(client, "dark mode"),
    await pin(client, { question: "dark mode", type: "decision" }),
  ];
  const outcomes = () => outcomesOf({ client }, pins);
  record.drift("dark mode", { answer: "Check the contrast in dark mode." });
  assert.deepEqual(await outcomes(), ["unknown", "stands"]);
  record.update("dark mode", { answer: "Ship dark mode in April." });
  assert.deepEqual(await outcomes(), ["unknown", "edited"]);
});

Deno.test("renewing an edited pin keeps its id when the record gives none, and a replaced one does not", async () => {
  const old = toLines([pin2Of("q", found.answer, { id: "a" })]);
  for (const [result, id] of [[{}, "a"], [entry("a"), "a"], [replacing(found.answer), null]]) {
    const scene = {
      record: recordWith({ q: { ...result, conditions: "If." } }),
      terminals: AT_A_TERMINAL,
      replies: ["y"],
    };
    for (const args of [["--refresh", "--accept-all", "d"], ["q", "--file", "d"]]) {
      using folder = folderWith({ d: old });
      exits(await folder.run(["pin", ...args], scene), 0);
      assert.equal(folder.read("d"), toLines([pin2Of("q", found.answer, { conditions: "If.", id })]));
    }
  }
});
