import * as fc from "fast-check";
import assert from "node:assert/strict";
import { unavailable } from "../lib/testing/ledger.ts";
import { createTestRecord } from "../lib/testing/mod.ts";
import { assertPins, formatPin, parsePins, pin, verify } from "../mod.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { utf16 } from "./support/folder.ts";
import { pin2Of, recordWith, replacing } from "./support/pins.ts";
import { exits, fails, until } from "./support/process.ts";
import { found, identity, jsonLines, pinOf, SEEDED, toLines } from "./support/samples.ts";
import { answer, failure, scripted, status } from "./support/scripted.ts";

/** The question names the result that it gets. */
const RESULTS = {
  same: found,
  progressed: {
    ...found,
    status: "fulfilled",
    owner: { state: "unowned" },
    confidence: 0.1,
    lifecycle_state: "x",
  },
  subject: { result: "found_record", subject: { state: "blocked", currentAnswer: found.answer } },
  accented: { ...found, answer: "Ship it in the caf\u00e9." },
  reversed: { ...found, ...replacing(found.answer), answer: "Do not ship." },
  conditional: { ...found, conditions: "After review." },
  odd_conditions: { ...found, conditions: ["After review."] },
  blocked: { ...found, status: "blocked" },
  new_status: { ...found, status: "in_review" },
  no_status: { ...found, status: undefined },
  nothing: { result: "no_record" },
  unavailable: unavailable(),
};
const STATES = {
  stands: ["same", "progressed", "subject"],
  changed: ["reversed", "conditional"],
  hold: ["odd_conditions", "blocked", "new_status", "no_status", "nothing"],
  error: ["unavailable", "down"],
};

const endpoint = () =>
  scripted((request) => {
    const result = request.params.name === "whoami" ? identity : RESULTS[request.params.arguments.question];
    return result ? answer(request, result) : status(503);
  });
const fileOf = (...questions) => toLines(questions.map((question) => pinOf(question)));
const cli = (args, stdin, record = endpoint()) =>
  runInProcess([...args, "--retries", "0"], { record, stdin });

Deno.test("verify gives each result its state and exit code", async () => {
  const codes = { stands: 0, changed: 3, hold: 3, error: 1 };
  for (const [state, questions] of Object.entries(STATES)) {
    for (const question of questions) {
      const [row] = jsonLines(exits(await cli(["verify", "--json"], fileOf(question)), codes[state]).stdout);
      assert.deepEqual([row.state, row.query, row.line], [state, { question }, 1]);
      if (state === "error") assert.ok(row.error.code && row.error.message && row.error.hint);
    }
  }
  exits(await cli(["verify"], fileOf("same", "down")), 1);
  exits(await cli(["verify"], fileOf("down", "blocked", "same")), 3);
});

Deno.test("the report says which decision moved, from what to what, whose it is, where, and what to do", async () => {
  const { stdout, stderr } = await cli(["verify"], `# gate\n${fileOf("reversed", "down")}`);
  assert.match(
    stdout,
    /changed +reversed \[line 2\]\n +Pinned │ Ship it in May.\n +Now │ Do not ship.\n +Difference │ \[-Ship it in May-\]\{\+Do not ship\+\}\.\n +Relation │ replaced: The record replaced this decision\.\n +Confidence │ 0\.8\n +Owner │ Amara/,
  );
  assert.match(
    stdout,
    /https:\/\/slack.example\/C1\/2[^]*Read the new answer[^]*error +down \[line 3\]\n/,
  );
  assert.match(
    stderr,
    /503[^]*Do not proceed: of 2 pins, 1 changed, 1 not checked \(record: record\.test\)\n$/,
  );
});

Deno.test("another spelling of the same letter stands, and a change that cannot be seen is pointed out", async () => {
  const pinned = (answer) => toLines([{ ...pinOf("accented"), answer }]);
  exits(await cli(["verify"], pinned("Ship it in the cafe\u0301.")), 0);
  assert.match(
    exits(await cli(["verify"], pinned("Ship\u00a0it in the caf\u00e9.")), 3).stdout,
    /only in spacing/,
  );
});

Deno.test("pin prints one line whatever the order of its flags, and shows what was pinned", async () => {
  const line =
    `{"pin":2,"query":{"question":"conditional","type":"decision","surface":"jira"},"answer":"Ship it in May.","conditions":"After review.","org_id":"org_acme","id":null}\n`;
  const { stdout, stderr } = exits(
    await cli(["pin", "--surface", "jira", "--type", "decision", "conditional"]),
    0,
  );
  assert.equal(stdout, line);
  assert.match(stderr, /Ship it in May[^]*After review[^]*Confidence │ 0\.8[^]*org_acme/);
  for (const question of STATES.hold) fails(await cli(["pin", question]), 3, /^Hold/);
  for (const question of STATES.error) fails(await cli(["pin", question]), 1, /^Error/);
});

Deno.test("--refresh renews what it can, and keeps every other line", async () => {
  const kept = `  ${JSON.stringify(pinOf("blocked"), null, 1).replaceAll("\n", "")}\n`;
  const { stdout, stderr } = exits(
    await cli(
      ["pin", "--refresh", "--accept-all"],
      `\ufeff# gate\r\n\r\n${fileOf("reversed")}${kept}${fileOf("down").trim()}`,
    ),
    3,
  );
  assert.equal(
    stdout,
    `\ufeff# gate\r\n\r\n${toLines([pin2Of("reversed", "Do not ship.")])}${kept}${fileOf("down")}`,
  );
  assert.match(stderr, /renewed[^]*Ship it in May[^]*Do not ship[^]*1 on hold, 1 not checked/);
  assert.equal(exits(await cli(["pin", "--refresh"], fileOf("down")), 1).stdout, fileOf("down"));
  exits(await cli(["pin", "--refresh", "--accept-all"], fileOf("same", "reversed")), 0);
  assert.equal(
    exits(await cli(["pin", "--refresh"], fileOf("same", "reversed")), 3).stdout,
    toLines([pin2Of("same"), pinOf("reversed")]),
  );
});

Deno.test("a file that is not plainly pins is refused with the line and the cause, before any request", async () => {
  const good = fileOf("same");
  const altered = (fields) => good + toLines([{ ...pinOf("same"), ...fields }]);
  const files = [
    ["", /no pin/],
    [`# only\n\n# ${good}`, /no pin/],
    [`${good}<<<<<<< HEAD\n`, /Line 2.*merge-conflict/],
    [`${good}# note${good}`, /Line 2.*same line as this comment/],
    [`${good}# ${good.trim()}${good}`, /Line 2.*same line as this comment/],
    [`${good}########${good}`, /Line 2.*same line as this comment/],
    [good.trim() + good, /Line 1.*Two pins/],
    [good + good.slice(0, 30), /Line 2.*not valid JSON/],
    [`${good}[]`, /Line 2.*a list/],
    [altered({ pin: 3, more: 1 }), /Line 2.*format 3[^]*Upgrade/],
    [altered({ pin: 2, id: null }), /Line 2.*"org_id" must be text/],
    [altered({ pin: 2, org_id: "org_acme" }), /Line 2.*"id" must be text or null/],
    [altered({ pin: 2, org_id: "org_acme", id: "" }), /Line 2.*"id" is empty/],
    [altered({ org_id: "org_other" }), /Line 2.*Unknown key "org_id"/],
    [`${good}# note{"id":null,"pin":2}`, /Line 2.*same line as this comment/],
    [good + "#\n".repeat(200_000), /Line 200001.*200,000 lines/],
    [good + `#${" ".repeat(1 << 20)}\n`.repeat(33), /Line 33.*32 MiB/],
    [altered({ pin: "1" }), /"pin" must be the number 1/],
    [altered({ ...pin2Of("same"), pin: "2" }), /"pin" must be the number 1 or 2, got "2"/],
    [altered({ note: "" }), /Unknown key "note"/],
    [altered({ conditions: undefined }), /"conditions" must be text or null, got nothing/],
    [altered({ conditions: 0 }), /"conditions" must be/],
    [altered({ answer: " " }), /"answer" is empty/],
    [altered({ query: { question: "same", onwer: "x" } }), /Line 2.*"onwer"/],
    [altered({ query: {} }), /Line 2.*question/],
    [utf16(good), /Line 1.*UTF-16/],
    [Uint8Array.of(0xff, 0xfe, ...utf16(good)), /Line 1.*UTF-16/],
    [Uint8Array.of(0x23, 0xe9, 0x0a), /Line 1.*not valid UTF-8/],
    [good.repeat(10_001), /Line 10001.*10,000 pins/],
    [good + " ".repeat(33 << 20), /Line 2.*32 MiB/],
  ];
  const record = endpoint();
  for (const [file, says] of files) {
    for (const args of [["verify"], ["pin", "--refresh"]]) fails(await cli(args, file, record), 2, says);
  }
  assert.equal(record.seen.length, 0);
});

Deno.test("no file makes verify exit 0 unless it holds a pin, and every pin in it stands", async () => {
  const standing = fc.constantFrom(...STATES.stands.map((question) => fileOf(question).trim()));
  const fallen = fc.constantFrom(
    ...[...STATES.changed, ...STATES.hold, ...STATES.error].map((question) => fileOf(question).trim()),
  );
  const torn = fc.tuple(fallen, fc.integer({ min: 1, max: 60 })).map(([line, length]) =>
    line.slice(0, length)
  );
  const lines = fc.oneof(
    { arbitrary: standing, weight: 6 },
    fallen,
    torn,
    fc.constantFrom("", " ", "# note", "\ufeff", "======="),
    fc.string(),
  );
  const ends = fc.oneof(
    { arbitrary: fc.constantFrom("\n", "\r\n"), weight: 6 },
    fc.constantFrom("", "\r", " "),
  );
  const codes = new Set();
  const property = fc.asyncProperty(fc.array(fc.tuple(lines, ends), { maxLength: 5 }), async (parts) => {
    const file = parts.flat().join("");
    const { code } = await cli(["verify"], file);
    codes.add(code);
    if (code !== 0) return;
    // A pin that stands right after a line's # was commented out on purpose. Every other one counts.
    const counted = file.replace(/^[^\S\n]*#[#\s]*?\{"pin":1,"query":\{"question":"\w+"/gm, "");
    const questions = [...counted.matchAll(/"question":"(\w*)/g)].map(([, question]) => question);
    assert.ok(questions.length > 0 && questions.every((question) => STATES.stands.includes(question)));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 1500 });
  assert.deepEqual([...codes].sort(), [0, 1, 2, 3]);
});

Deno.test("a pin file of format 1 opens whole", async () => {
  const stdin = await Deno.readTextFile(new URL("fixtures/pins_format_1.lock", import.meta.url));
  const record = createTestRecord({ samples: false });
  record.decide("dark mode", { answer: "Ship dark mode in the March release." });
  record.decide("pricing", {
    answer: "$14 a seat.",
    type: "action_item",
    owner: "Priya",
    conditions: "Not for current customers.",
  });
  record.decide("出荷", { answer: '出荷しない。\n\u202e"quoted"' });
  assert.deepEqual(
    jsonLines(exits(await cli(["verify", "--json"], stdin, record), 0).stdout).map((row) => row.line),
    [2, 3, 7],
  );
  const { stdout } = exits(await cli(["pin", "--refresh"], stdin, record), 0);
  assert.deepEqual(
    parsePins(stdout),
    parsePins(stdin).map((pin, n) => ({ ...pin, pin: 2, org_id: "org_demo", id: `d0000000${n + 1}` })),
  );
});

Deno.test("the library checks 8 at a time, starts the next as one ends, and reports in order", async () => {
  const waiting = [];
  const { client, seen } = scripted((request) =>
    new Promise((resolve) => waiting.push(() => resolve(answer(request, found))))
  );
  const pins = Array.from({ length: 20 }, (_, n) => pinOf(`q${n}`));
  const checks = verify(client, pins);
  for (let ended = 0; ended < 20; ended++) {
    await until(() => seen.length >= Math.min(20, 8 + ended));
    assert.equal(seen.length, Math.min(20, 8 + ended));
    waiting.pop()();
  }
  assert.deepEqual((await checks).map((check) => check.query), pins.map((pin) => pin.query));
});

Deno.test("the library never passes on nothing, and throws a hold rather than pinning it", async () => {
  const { client } = endpoint();
  assert.deepEqual(parsePins(`\ufeff${formatPin(await pin(client, "same"))}\r\n`), [pin2Of("same")]);
  await failure(pin(client, { question: "blocked" }), "hold", /blocked/);
  await failure(pin(client, "same", { owner: "Amara" }), "invalid_argument", /"owner"/);
  await failure(verify(client, []), "invalid_argument", /no pin/);
  await failure(verify(client, fileOf("same")), "invalid_argument", /parsePins/);
  await failure(verify(client, [{ query: { question: "same" } }]), "invalid_argument", /"pin" must be/);
  await failure(verify(client, [pinOf("same")], { signal: AbortSignal.abort() }), "aborted");
});

Deno.test("letter case and outer spaces count as a change, in the answer and in the conditions", async () => {
  for (const alter of [(text) => text.toUpperCase(), (text) => `${text} `, (text) => ` ${text}`]) {
    const pinned = { ...pinOf("conditional"), conditions: RESULTS.conditional.conditions };
    const pins = [pinned, { ...pinned, answer: alter(pinned.answer) }, {
      ...pinned,
      conditions: alter(pinned.conditions),
    }];
    assert.deepEqual((await verify(endpoint().client, pins)).map(({ state }) => state), [
      "stands",
      "changed",
      "changed",
    ]);
  }
});

Deno.test("pins that differ in any filter are asked separately", async () => {
  const filters = [{}, { type: "decision" }, { owner: "x" }, { area: "x" }, { surface: "x" }];
  const queries = filters.map((filter) => ({ question: "same", ...filter }));
  const { client, seen } = endpoint();
  await verify(client, queries.map((query) => ({ ...pinOf("same"), query })));
  assert.deepEqual(seen.map(({ params }) => params.arguments), queries);
});

Deno.test("assertPins resolves only if every pin stands, and a hold outranks an error", async () => {
  const assertOf = (...questions) =>
    assertPins(endpoint().client, questions.map((question) => pin2Of(question)));
  assert.equal(await assertOf("same", "progressed"), undefined);
  for (
    const [questions, code, says] of [
      [["same", "down", "reversed"], "hold", /"reversed".*replaced.*Do not ship/],
      [["blocked"], "hold", /blocked/],
      [["same", "down", "unavailable"], "http_error", /503/],
    ]
  ) {
    const error = await failure(assertOf(...questions), code, says);
    assert.deepEqual(error.checks.map(({ query }) => query.question), questions);
    assert.equal(error.retryable, code !== "hold");
  }
});

Deno.test("verify sends nothing more once onProgress has thrown", async () => {
  const { client, seen } = scripted((request) => answer(request, found));
  const pins = Array.from({ length: 200 }, (_, n) => pinOf(`q${n}`));
  let calls = 0;
  function onProgress() {
    calls++;
    throw new Error("mine");
  }
  await assert.rejects(verify(client, pins, { onProgress }), /mine/);
  await new Promise((resolve) => setTimeout(resolve, 100));
  assert.deepEqual([calls, seen.length], [1, 8]);
});

Deno.test("a proxy that refuses the login stops verify at once", async () => {
  const { client, seen } = scripted(() => status(407));
  const checks = await verify(client, Array.from({ length: 30 }, (_, n) => pinOf(`q${n}`)), {
    concurrency: 1,
  });
  assert.deepEqual([seen.length, new Set(checks.map(({ error }) => error.status))], [1, new Set([407])]);
});

Deno.test("a refresh whose reader has gone keeps its exit code", async () => {
  for (const [question, code] of [["reversed", 3], ["down", 1], ["same", 0]]) {
    const scene = { record: endpoint(), stdin: fileOf(question), isStdoutClosed: true };
    assert.equal(exits(await runInProcess(["pin", "--refresh", "--retries=0"], scene), code).stderr, "");
  }
});

Deno.test("the text report has the pins that stand first, and those that need action last", async () => {
  const stdin = toLines([pinOf("changed", "Old."), pinOf("first"), pinOf("held"), pinOf("second")]);
  const record = recordWith({ held: { status: "blocked" } });
  const { stdout } = exits(await runInProcess(["verify"], { record, stdin }), 3);
  assert.deepEqual(stdout.match(/^[✓✗] \w+ +\w+|To upgrade/gm).map((line) => line.split(" ").at(-1)), [
    "first",
    "second",
    "upgrade",
    "changed",
    "held",
  ]);
});
