import assert from "node:assert/strict";
import { outputOf } from "../lib/cli/context/io.ts";
import { sleep } from "../lib/support/abort.ts";
import { FROM_SOURCE_WITH_FILES } from "../scripts/shell.ts";
import { changesUpTo, logOf } from "./support/feeds.ts";
import { folderWith } from "./support/folder.ts";
import { bash, exits } from "./support/process.ts";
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

Deno.test("a partial write is continued, on stderr also after the stream was not ready", async () => {
  const stream = slowStream([undefined, new Deno.errors.WouldBlock()]);
  assert.equal(await outputOf(stream, "stderr").write("出荷する line\n"), true);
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

Deno.test("a full non-blocking pipe gets no byte twice, and the run fails", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  using folder = folderWith({ log: logOf(changesUpTo(3000)) });
  const options = { program: FROM_SOURCE_WITH_FILES, cwd: folder.path };
  const list = `"$@" list --log log --json`;
  const whole = exits(await bash(list, options), 0).stdout;
  // GNU dd sets the flag on the pipe that it shares. The reader waits until the writer has ended.
  const writer = `dd if=/dev/null oflag=nonblock status=none; ${list}; echo $? > code`;
  const reader = "until [ -s code ] || ((++waits > 200)); do sleep 0.1; done; cat";
  const { stdout, stderr } = await bash(`{ ${writer}; } | { ${reader}; }`, options);
  assert.equal(folder.read("code"), "1\n");
  assert.match(stderr, /Cannot write to stdout.*\n.*Redirect it to a file/);
  // The last character may have been cut in two.
  assert.ok(stdout.length > 0 && whole.startsWith(stdout.slice(0, -1)));
});
