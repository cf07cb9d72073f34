import * as fc from "fast-check";
import assert from "node:assert/strict";
import { widthOf, wrap } from "../lib/cli/render/wrap.ts";
import { parseVerbatim } from "../lib/client/http/verbatim_json.ts";
import { escapeControls, safeJson } from "../lib/support/text.ts";
import { SEEDED } from "./support/samples.ts";

const UNSAFE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u;

Deno.test("escaped JSON has no unsafe character, and parses back equal", () => {
  const unit = fc.oneof(
    fc.constantFrom(...'\x1b\x7f\x9b\r\n\u202e\u2066\u200f\\"u'),
    fc.string({ unit: "binary", maxLength: 1 }),
  );
  const values = fc.jsonValue({ stringUnit: unit });
  const property = fc.property(values, fc.constantFrom(undefined, 2), (value, indent) => {
    assert.doesNotMatch(safeJson(value, indent), UNSAFE);
    assert.equal(JSON.stringify(JSON.parse(safeJson(value, indent))), JSON.stringify(value));
  });
  fc.assert(property, SEEDED);
});

Deno.test("escaping covers every control and direction character, and leaves other text alone", () => {
  const everyCharacter = Array.from({ length: 0xd800 }, (_, code) => String.fromCharCode(code)).join("");
  assert.doesNotMatch(escapeControls(everyCharacter), UNSAFE);
  assert.equal(escapeControls("a\x1b[2J\r\n\t日本語 👩‍👩‍👧"), "a\\u001b[2J\\u000d\n\t日本語 👩‍👩‍👧");
});

Deno.test("large integers and keys made of digits are written back as they came", () => {
  const text =
    `{"b":1,"10":{"2":[12345678901234567890,1e400],"1":"\\",\\"7\\":"},"2":-9007199254740993,"__proto__":0}`;
  const value = parseVerbatim(text);
  assert.equal(JSON.stringify(value), text);
  assert.deepEqual(value, JSON.parse(text));
});

Deno.test("verbatim parsing gives what JSON.parse gives, in the text's order", () => {
  const keys = fc.oneof(fc.nat(30).map(String), fc.string({ maxLength: 3 }));
  const entries = fc.uniqueArray(fc.tuple(keys, fc.jsonValue({ maxDepth: 2 })), { selector: ([key]) => key });
  const property = fc.property(entries, (entries) => {
    const text = `{${entries.map((entry) => entry.map((part) => JSON.stringify(part)).join(":")).join(",")}}`;
    assert.deepEqual(parseVerbatim(text), JSON.parse(text));
    assert.equal(JSON.stringify(parseVerbatim(text)), text);
  });
  fc.assert(property, SEEDED);
});

Deno.test("wrapping counts columns, keeps an address whole, and starts no line with a stop", () => {
  assert.deepEqual(["abc", "日本語", "e\u0301", "🚀"].map(widthOf), [3, 6, 1, 2]);
  assert.deepEqual(wrap("see https://a.example/very/long now", 10), [
    "see",
    "https://a.example/very/long",
    "now",
  ]);
  assert.deepEqual(wrap("出荷します。「新」です", 10), ["出荷しま", "す。「新」", "です"]);
});
