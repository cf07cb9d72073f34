import * as fc from "fast-check";
import assert from "node:assert/strict";
import widthOf from "string-width";
import { createLayout } from "../lib/cli/render/layout.ts";
import { wrap } from "../lib/cli/render/wrap.ts";
import { parseJsonForPrinting } from "../lib/support/json.ts";
import { escapeControls, escapeText, excerpt, safeJson, wellFormedJson } from "../lib/support/text.ts";
import { SEEDED } from "./support/samples.ts";

const UNSAFE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u;

Deno.test("escaped JSON has no unsafe character, and parses back equal", async () => {
  const unit = fc.oneof(
    fc.constantFrom(...'\x1b\x7f\x9b\r\n\u202e\u2066\u200f\\"u'),
    fc.string({ unit: "binary", maxLength: 1 }),
  );
  const values = fc.jsonValue({ stringUnit: unit });
  const property = fc.property(values, fc.constantFrom(undefined, 2), (value, indent) => {
    assert.doesNotMatch(safeJson(value, indent), UNSAFE);
    assert.equal(JSON.stringify(JSON.parse(safeJson(value, indent))), JSON.stringify(value));
  });
  await fc.assert(property, SEEDED);
});

Deno.test("escaping covers every control and direction character, and leaves other text alone", () => {
  const everyCharacter = Array.from({ length: 0xd800 }, (_, code) => String.fromCharCode(code)).join("");
  assert.doesNotMatch(escapeControls(everyCharacter), UNSAFE);
  assert.equal(escapeControls("a\x1b[2J\r\n\t日本語 👩‍👩‍👧"), "a\\u001b[2J\\u000d\n\t日本語 👩‍👩‍👧");
});

Deno.test("large numbers are printed as they arrived", () => {
  for (const number of ["12345678901234567890", "-9007199254740993", "1e400", "1.5E+30"]) {
    for (const text of [`{"a":${number}}`, `[1,${number}]`, `[${number},"12345678901234567890"]`]) {
      assert.equal(JSON.stringify(parseJsonForPrinting(text)), text);
    }
  }
  assert.deepEqual(parseJsonForPrinting(`{"a": 9007199254740991, "b": 1e3}`), { a: 2 ** 53 - 1, b: 1000 });
});

Deno.test("on a terminal, a family emoji and a flag take two columns each", async () => {
  const layout = await createLayout({ isTerminal: true, hasColour: false, columns: () => 20 });
  for (const emoji of ["👩‍👩‍👧", "🇯🇵"]) {
    assert.equal(layout.heading(`${emoji} `.repeat(8)), `${`${emoji} `.repeat(7).trim()}\n${emoji}\n`);
  }
});

Deno.test("wrapping counts columns, keeps an address whole, and starts no line with a stop", () => {
  assert.deepEqual(wrap("see https://a.example/very/long now", 10), [
    "see",
    "https://a.example/very/long",
    "now",
  ]);
  assert.deepEqual(wrap("出荷します。「新」です", 10, widthOf), ["出荷しま", "す。「新」", "です"]);
});

Deno.test("shortened text and JSON for hosts have no half of a surrogate pair", () => {
  assert.equal(excerpt("ab🚀c", 3), "ab…");
  assert.equal(excerpt("ab🚀c", 4), "ab🚀…");
  assert.equal(excerpt(`a${" ".repeat(28)}🚀`, 3), "a");
  assert.equal(excerpt("a\ude80b"), "a\ufffdb");
  assert.deepEqual(JSON.parse(wellFormedJson({ "\ud83d": ["\\\ude80", "\\ud83d", "🚀"] })), {
    "\ufffd": ["\\\ufffd", "\\ud83d", "🚀"],
  });
});

Deno.test("tag characters are made visible, and JSON keeps their value", () => {
  const text = "a\u{e0000}\u{e007f}\u{e0100}";
  assert.equal(escapeText(text), "a\\udb40\\udc00\\udb40\\udc7f\u{e0100}");
  for (const json of [safeJson(text), wellFormedJson(text)]) assert.equal(JSON.parse(json), text);
});
