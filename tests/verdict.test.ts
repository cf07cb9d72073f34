import * as fc from "fast-check";
import assert from "node:assert/strict";
import { verdictOf } from "../mod.ts";
import { found, SEEDED } from "./support/samples.ts";

const check = { safe_to_proceed: false, held_because: "Not confirmed." };
const held = (record) => ({ result: "no_record", record: { ...record, premise_check: check } });
const subject = (currentAnswer) => ({ result: "found_record", subject: { state: "closed", currentAnswer } });

Deno.test("an answer is read from where each shape keeps it, and may be a no", () => {
  for (
    const result of [
      { ...found, answer: "Do not." },
      { ...found, answer: "Do not.", status: "fulfilled" },
      subject("Do not."),
    ]
  ) {
    assert.deepEqual(verdictOf(result), { verdict: "answer", answer: "Do not.", result });
  }
});

Deno.test("each hold has its reason, and says why", () => {
  const holds = [
    [{ result: "no_record" }, "no_record", /no confident answer/],
    [{ result: "no_record", answer: "Go.", subject: { currentAnswer: "Go." } }, "no_record", /no confident/],
    [
      held({ status: "no_record", reason: "no subject matched" }),
      "no_record",
      /no subject matched.*Not confirmed/,
    ],
    [
      held({ status: "closed", disposition: "reversed", subject: { label: "Trial" } }),
      "closed",
      /"Trial" was reversed/,
    ],
    [held({ status: "not_observed", unobserved_surfaces: ["jira", "asana"] }), "not_observed", /jira, asana/],
    [held({ status: "no_record", reason: "record_unavailable: slow" }), "record_unavailable", /slow/],
    [subject(null), "no_answer", /no answer/],
    [{ ...found, answer: " \n\u200b\u00ad\0" }, "no_answer", /no answer/],
    [{ ...found, status: "blocked" }, "status", /"blocked".*Ship it in May.*Amara/],
    [{ ...found, status: "in_review" }, "status", /"in_review"/],
    [{ ...found, status: undefined }, "status", /status/],
    [{ ...found, conditions: ["After review."] }, "unrecognized", /conditions/],
    [{ ...found, status: "dropped" }, "closed", /dropped/],
    [{ ...found, record: { status: "closed", disposition: "reversed" } }, "closed", /reversed/],
    [{ ...found, status: "Superseded" }, "closed", /superseded/],
    [{ ...found, premise_check: { safe_to_proceed: true } }, "unrecognized", /premise check/],
    [{ ...found, spine: { presence: [{ premise_check: check }] } }, "unrecognized", /Not confirmed/],
    [{ result: "contested", answer: "Go." }, "unrecognized", /contested/],
    [null, "unrecognized", /nothing/],
  ];
  for (const [result, reason, says] of holds) {
    const { explanation, ...verdict } = verdictOf(result);
    assert.deepEqual(verdict, { verdict: "hold", reason, result });
    assert.match(explanation, says);
  }
});

Deno.test("a result that contains itself gets a verdict", () => {
  const result = { ...found };
  result.context = result;
  assert.equal(verdictOf(result).verdict, "answer");
});

Deno.test("no payload makes verdictOf throw, or answer where the rules say hold", async () => {
  const or = (...likely) =>
    fc.oneof({ arbitrary: fc.constantFrom(...likely), weight: 4 }, fc.jsonValue({ maxDepth: 2 }));
  const some = (fields) => fc.record(fields, { requiredKeys: [] });
  const rarely = (value) => fc.oneof({ arbitrary: fc.constant(null), weight: 8 }, value);
  const text = or("Go.", "Go.", "", " ", null);
  const premise_check = rarely(or(check, {}, false));
  const payloads = fc.oneof(fc.anything(), {
    weight: 5,
    arbitrary: fc.record({
      result: or("found", "found_record", "no_record"),
      answer: text,
      status: or("open", "blocked", "dropped", "superseded"),
      subject: some({ currentAnswer: text, premise_check }),
      record: rarely(
        some({
          status: or("closed", "not_observed"),
          reason: text,
          unobserved_surfaces: text,
          premise_check,
        }),
      ),
      premise_check,
    }),
  });
  let answers = 0;
  const property = fc.property(payloads, (payload) => {
    const verdict = verdictOf(payload);
    if (verdict.verdict === "hold") return assert.ok(!("answer" in verdict) && verdict.explanation);
    answers++;
    assert.ok(["found", "found_record"].includes(payload.result));
    assert.equal(verdict.answer, payload.result === "found" ? payload.answer : payload.subject.currentAnswer);
    assert.match(verdict.answer, /\S/);
    assert.ok(payload.status !== "dropped" && payload.status !== "superseded");
    assert.ok(payload.result === "found_record" || payload.status === "open");
    assert.doesNotMatch(JSON.stringify(payload), /"premise_check":(?!null)/);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 3000 });
  assert.ok(answers > 50, `only ${answers} payloads were answers`);
});

Deno.test("a dead value in any state field is a hold, in any letter case, and no other value is", () => {
  const places = [
    (lifecycle_state) => ({ ...found, lifecycle_state }),
    (lifecycle_state) => ({ ...found, spine: { lifecycle_state } }),
    (state) => ({ result: "found_record", subject: { state, currentAnswer: "Go." } }),
    (status) => ({ result: "found_record", status, subject: { currentAnswer: "Go." } }),
  ];
  for (const withState of places) {
    for (const state of ["dropped", "Superseded", "REVERSED", " abandoned"]) {
      assert.equal(verdictOf(withState(state)).reason, "closed");
    }
    for (const state of ["blocked", "not dropped", null, ["dropped"]]) {
      assert.equal(verdictOf(withState(state)).verdict, "answer");
    }
  }
});
