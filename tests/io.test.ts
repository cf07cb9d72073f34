import assert from "node:assert/strict";
import { outputOf } from "../lib/cli/context/io.ts";
import { sleep } from "../lib/support/abort.ts";
import { failure } from "./support/scripted.ts";

/** Takes three bytes at a time, as a full pipe may. */
function slowStream(faults = []) {
  const taken = [];
  return {
    text: () => new TextDecoder().decode(Uint8Array.from(taken)),
    isTerminal: () => false,
    async write(bytes) {
      await sleep(0);
      const fault = faults.shift();
      if (fault) throw fault;
      taken.push(...bytes.subarray(0, 3));
      return Math.min(3, bytes.length);
    },
  };
}

Deno.test("a partial write is continued, also after the stream was not ready", async () => {
  const stream = slowStream([undefined, new Deno.errors.WouldBlock()]);
  assert.equal(await outputOf(stream, "stdout").write("出荷する line\n"), true);
  assert.equal(stream.text(), "出荷する line\n");
});

Deno.test("writes that overlap do not interleave", async () => {
  const stream = slowStream();
  const output = outputOf(stream, "stdout");
  await Promise.all(["first reply\n", "second reply\n", "third\n"].map(output.write));
  assert.equal(stream.text(), "first reply\nsecond reply\nthird\n");
});

Deno.test("a closed pipe ends all later writes quietly, and any other error is a failure", async () => {
  const closed = slowStream([new Deno.errors.BrokenPipe()]);
  const output = outputOf(closed, "stdout");
  assert.deepEqual([await output.write("a"), await output.write("b"), closed.text()], [false, false, ""]);
  await failure(
    outputOf(slowStream([new Error("No space")]), "stdout").write("a"),
    "io_error",
    /stdout: No space/,
  );
});
