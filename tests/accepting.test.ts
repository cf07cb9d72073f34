/** Nobody accepts an answer unseen. */
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { prompt } from "../lib/cli/context/prompt.ts";
import { createTestRecord } from "../lib/testing/mod.ts";
import { parsePins } from "../mod.ts";
import { folderWith } from "./support/folder.ts";
import { AT_A_TERMINAL, entry, pin2Of, recordWith, replacing } from "./support/pins.ts";
import { exits, fails } from "./support/process.ts";
import { found, jsonLines, pinOf, SEEDED, toLines } from "./support/samples.ts";

Deno.test("--accept-all takes a replaced or an edited decision, and leaves another entry", async () => {
  const old = ["replaced", "edited", "drifted"].map((question) => pin2Of(question, "Old.", { id: "a" }));
  using folder = folderWith({ d: toLines(old) });
  const record = recordWith({
    replaced: replacing("Old.", entry("b")),
    edited: entry("a"),
    drifted: entry("c"),
  });
  fails(
    await folder.run(["pin", "--refresh", "--accept-all", "d"], { record }),
    3,
    /narrower[^]*Renewed 2 pins in d/,
  );
  assert.deepEqual(parsePins(folder.read("d")), [
    pin2Of("replaced", found.answer, { id: "b" }),
    pin2Of("edited", found.answer, { id: "a" }),
    old[2],
  ]);
});

Deno.test("pinning again needs a yes or the digest if any line of that query would not stand", async () => {
  const record = recordWith({ q: entry("b") });
  const today = pin2Of("q", found.answer, { id: "b" });
  for (const pins of [[pinOf("q", "Old.")], [today, pin2Of("q", "Old.")], [{ ...today, id: "a" }]]) {
    using folder = folderWith({ d: toLines(pins) });
    const again = (scene, ...flags) =>
      folder.run(["pin", "q", "--file", "d", ...flags], { record, ...scene });
    const { stderr } = fails(await again({ replies: ["y"] }), 3, /Pinned │[^]*Now │ Ship it in May/);
    for (const replies of [["n"], [""], ["q"], []]) {
      fails(await again({ terminals: AT_A_TERMINAL, replies }), 3, /Nothing was saved/);
    }
    const [, digest] = stderr.match(/--expect (\w+)/);
    fails(
      await again({ record: recordWith({ q: entry("c") }) }, "--expect", digest),
      3,
      /not the expected answer/,
    );
    assert.equal(folder.read("d"), toLines(pins));

    for (
      const accept of [
        () => again({}, "--expect", digest),
        () => again({ terminals: AT_A_TERMINAL, replies: ["y"] }),
      ]
    ) {
      folder.write("d", toLines(pins));
      exits(await accept(), 0);
      assert.equal(folder.read("d"), toLines([today]));
    }
  }
});

Deno.test("pinning a standing format 1 pin again upgrades it, and names the organization", async () => {
  using folder = folderWith({ d: toLines([pinOf("q")]) });
  assert.match(
    exits(await folder.run(["pin", "q", "--file", "d"], { record: recordWith() }), 0).stderr,
    /org_acme[^]*format 2/,
  );
  assert.equal(folder.read("d"), toLines([pin2Of("q")]));
});

Deno.test("a review asks once about a change, wherever it is pinned, and apart about any other", async () => {
  const shared = pin2Of("q", "Old.");
  const files = {
    "a/d": [shared, shared],
    "b/d": [pin2Of("q", "Older."), shared],
    "c/d": [{ ...shared, conditions: "If." }],
  };
  using folder = folderWith(
    Object.fromEntries(Object.entries(files).map(([name, pins]) => [name, toLines(pins)])),
  );
  const scene = {
    record: recordWith({ q: replacing("Old.") }),
    terminals: AT_A_TERMINAL,
    replies: ["y", "n", "n"],
  };
  const { stderr } = exits(
    await folder.run(["pin", "--refresh", "--file", "a/d", ...Object.keys(files)], scene),
    3,
  );
  assert.match(
    stderr,
    /a\/d:1\n.*a\/d:2\n.*b\/d:2\n[^]*\(1\/3\)[^]*narrower[^]*\(2\/3\)[^]*Renewed 3 pins in 2 files/,
  );
  assert.deepEqual(Object.keys(files).map((name) => parsePins(folder.read(name))), [
    [pin2Of("q"), pin2Of("q")],
    [files["b/d"][0], pin2Of("q")],
    files["c/d"],
  ]);
});

Deno.test("what was typed before a prompt is discarded, even half a line", async () => {
  const typed = ["y\n", "y"];
  let [isRaw, pending] = [false];
  const read = (buffer) =>
    new Promise((resolve) => {
      pending = (text) => resolve(text && new TextEncoder().encodeInto(text, buffer).written);
      if (typed.length > 0 && (isRaw || typed[0].endsWith("\n"))) pending(typed.shift());
    });
  const ask = (reply) =>
    prompt("Accept?", {
      read,
      setRaw: (raw) => isRaw = raw,
      write: () => Promise.resolve(pending(reply && typed.splice(0).join("") + reply)),
    });
  assert.deepEqual([await ask("\n"), await ask("n\r\ny\n"), await ask(null), isRaw], [
    "",
    "n",
    undefined,
    false,
  ]);
});

Deno.test("after any changes, pins, refreshes and merges, a pin stands only on an accepted answer, in its own organization", async () => {
  const TOPICS = ["alpha", "beta"];
  const [topic, file] = [fc.constantFrom(...TOPICS), fc.constantFrom("a", "b")];
  const org = fc.constantFrom("org_a", "org_a", "org_a", "org_b");
  const replies = fc.option(fc.array(fc.constantFrom("y", "n", "", "q"), { maxLength: 3 }), { freq: 3 });
  const steps = fc.array(
    fc.oneof(
      fc.record({
        change: fc.constantFrom("supersede", "update", "drift"),
        topic,
        text: fc.constantFrom("Yes.", "No.", "Later."),
      }),
      fc.record({ pin: topic, file, org, replies }),
      fc.record({ refresh: fc.constantFrom("a", "b", "*"), org, replies, acceptsAll: fc.boolean() }),
      fc.record({ merge: file }),
    ),
    { maxLength: 12, size: "max" },
  );
  const met = { stands: 0, changed: 0, error: 0, accepted: 0 };

  const property = fc.asyncProperty(steps, async (steps) => {
    const records = {
      org_a: createTestRecord({ samples: false, orgId: "org_a" }),
      org_b: createTestRecord({ samples: false, orgId: "org_b" }),
    };
    for (const record of Object.values(records)) {
      for (const topic of TOPICS) record.decide(topic, { answer: "Yes." });
    }
    const comment = "\ufeff# gate\r\n";
    using folder = folderWith({
      a: comment + toLines([pinOf("alpha", "Yes.")]),
      b: comment + toLines([pin2Of("alpha", "Yes.", { org_id: "org_a", id: "d00000001" })]),
    });
    const pinsIn = (name) => parsePins(folder.read(name));
    // The model: by file, the answers that someone has accepted for it.
    const accepted = { a: new Set(["alpha Yes."]), b: new Set(["alpha Yes."]) };
    const checksIn = async (name, org) =>
      jsonLines((await folder.run(["verify", name, "--json"], { record: records[org] })).stdout);

    for (const step of steps) {
      if (step.change) {
        for (const record of Object.values(records)) record[step.change](step.topic, { answer: step.text });
      }
      if (step.merge) {
        const from = step.merge === "a" ? "b" : "a";
        folder.write(step.merge, folder.read(step.merge) + toLines(pinsIn(from)));
        accepted[step.merge] = accepted[step.merge].union(accepted[from]);
      }
      if (step.pin || step.refresh) {
        const record = records[step.org];
        const names = step.refresh === "*" ? ["a", "b"] : [step.refresh ?? step.file];
        const before = await Promise.all(names.map((name) => checksIn(name, step.org)));
        const args = step.pin
          ? [step.pin, "--file", step.file]
          : ["--refresh", step.refresh, ...step.acceptsAll ? ["--accept-all"] : []];
        const { stderr } = await folder.run(["pin", ...args], {
          record,
          replies: step.replies ?? [],
          terminals: step.replies ? AT_A_TERMINAL : [],
        });

        // What was on the screen at each prompt that got a yes.
        const confirmed = stderr.split("Accept?").slice(0, -1).filter((_, index) =>
          step.replies[index] === "y"
        );
        for (const [index, name] of names.entries()) {
          for (const { state, relation, query: { question }, current } of before[index]) {
            const isConfirmed = confirmed.some((shown) =>
              shown.includes(`${question} [`) && shown.includes(`Now │ ${current?.answer}`)
            );
            if (state !== "changed" || !(isConfirmed || (step.acceptsAll && relation !== "unknown"))) {
              continue;
            }
            accepted[name].add(`${question} ${current.answer}`);
            met.accepted++;
          }
        }
        if (step.pin && !before[0].some(({ query }) => query.question === step.pin)) {
          accepted[step.file].add(`${step.pin} ${(await record.client().queryDecision(step.pin)).answer}`);
        }
      }

      for (const name of ["a", "b"]) {
        assert.ok(folder.read(name).startsWith(comment));
        for (const org of Object.keys(records)) {
          const pins = pinsIn(name);
          for (const [index, { state, query, current }] of (await checksIn(name, org)).entries()) {
            met[state]++;
            if (state !== "stands") continue;
            assert.ok(
              accepted[name].has(`${query.question} ${current.answer}`),
              `${name} stands on ${current.answer}`,
            );
            assert.equal(pins[index].org_id ?? org, org);
          }
        }
      }
    }
  });
  await fc.assert(property, { ...SEEDED, numRuns: 100 });
  assert.ok(Object.values(met).every((times) => times > 10), JSON.stringify(met));
});

Deno.test("a yes for an edited decision does not also accept the same words from another entry", async () => {
  const [same, other] = ["a", "b"].map((id) => pin2Of("q", "Old.", { id }));
  using folder = folderWith({ d: toLines([same, other]) });
  const scene = { record: recordWith({ q: entry("a") }), terminals: AT_A_TERMINAL, replies: ["y", "n"] };
  exits(await folder.run(["pin", "--refresh", "d"], scene), 3);
  assert.deepEqual(parsePins(folder.read("d")), [{ ...same, answer: found.answer }, other]);
});

Deno.test("pinning again shows every line that it replaces, and no line that came after the question", async () => {
  const [edited, other] = ["a", "b"].map((id) => pin2Of("q", "Old.", { id }));
  using folder = folderWith({ d: toLines([edited, other]) });
  const again = (replies) =>
    folder.run(["pin", "q", "--file", "d"], {
      record: recordWith({ q: entry("a") }),
      terminals: AT_A_TERMINAL,
      replies,
    });
  assert.match(exits(await again(["y"]), 0).stderr, /edited: [^]*unknown: [^]*Accept\?/);

  folder.write("d", toLines([edited]));
  const mergeThenYes = {
    values: () => ({ next: () => (folder.write("d", toLines([edited, other])), { value: "y" }) }),
  };
  assert.match(exits(await again(mergeThenYes), 3).stderr, /Accept\?[^]*unknown: /);
  assert.equal(folder.read("d"), toLines([edited, other]));
});

Deno.test("pinning again keeps a pin's id when the record gives none", async () => {
  const pins = toLines([pin2Of("q", found.answer, { id: "a" })]);
  using folder = folderWith({ d: pins });
  exits(await folder.run(["pin", "q", "--file", "d"], { record: recordWith() }), 0);
  assert.equal(folder.read("d"), pins);
});
