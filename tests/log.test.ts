import * as fc from "fast-check";
import assert from "node:assert/strict";
import { main } from "../lib/cli/main.ts";
import { tokenize } from "../lib/startup/command_line.ts";
import { sleep } from "../lib/support/abort.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { PlainEndpoint } from "../scripts/load/endpoint.ts";
import { idOf } from "../scripts/load/payloads.ts";
import { changeOf, changesIn, changesUpTo, checkpoint, feedOf } from "./support/feeds.ts";
import { folderWith, utf16 } from "./support/folder.ts";
import { exits, fails, run, spawn, until } from "./support/process.ts";
import { jsonLines, SEEDED, toLines } from "./support/samples.ts";
import { answer, status } from "./support/scripted.ts";

const encode = (text) => new TextEncoder().encode(text);
const drain = (args, scene) => runInProcess(["drain", "--retries", "0", ...args], scene);

Deno.test("a log cut at any byte, again and again, is completed by drain or mirror to every change exactly once, in order", async () => {
  // Few ids and few times: ties, decisions that change twice, and even one change given twice.
  const change = fc.record({ id: fc.nat(5), second: fc.nat(6), status: fc.constantFrom("open", "dropped") });
  const feeds = fc.array(change, { maxLength: 14, size: "max" }).map((drawn) =>
    drawn.sort((a, b) => a.second - b.second || a.id - b.id)
      .map(({ id, second, status }) => changeOf(id, { status, changed_at: `2026-01-01T00:00:0${second}Z` }))
  );
  const runs = fc.array(
    fc.record({ cut: fc.nat(), byMirror: fc.boolean(), pageSize: fc.integer({ min: 1, max: 7 }) }),
    {
      minLength: 1,
      maxLength: 6,
    },
  );
  const met = { tornCharacter: 0, fullLastPage: 0, cutByMirror: 0 };

  using folder = folderWith();
  const property = fc.asyncProperty(feeds, runs, fc.boolean(), async (changes, runs, isFiltered) => {
    const filter = isFiltered ? ["--status", "dropped"] : [];
    let log = new Uint8Array();
    for (const { cut, pageSize, byMirror } of [...runs, { pageSize: 3, byMirror: runs[0].byMirror }]) {
      const record = feedOf(changes, { size: () => pageSize });
      let written;
      if (byMirror) {
        folder.write("log", log);
        exits(await folder.run(["mirror", "log", ...filter], { record }), 0);
        const after = folder.bytes("log");
        // What it wrote starts where it cut off a torn line. From there on, every line is JSON.
        const kept = log.lastIndexOf(10) + 1;
        assert.deepEqual(after.subarray(0, kept), log.subarray(0, kept));
        jsonLines(new TextDecoder().decode(after.subarray(kept)));
        if (kept < log.length) met.cutByMirror++;
        [log, written] = [log.subarray(0, kept), after.subarray(kept)];
      } else {
        const start = log.length ? ["--resume"] : ["--since", "0_"];
        written = encode(exits(await drain([...filter, ...start], { record, stdin: log }), 0).stdout);
      }
      const least = log.length ? 0 : written.indexOf(10);
      const length = cut === undefined ? written.length : least + cut % (written.length - least + 1);
      if ((written[length] & 0xc0) === 0x80) met.tornCharacter++;
      if (!log.length && changes.length > 0 && changes.length % pageSize === 0) met.fullLastPage++;
      log = Uint8Array.of(...log, ...written.subarray(0, length));
    }
    assert.deepEqual(changesIn(log), changes.filter((change) => !isFiltered || change.status === "dropped"));
    const checkpoints = new TextDecoder().decode(log).match(/^{"cursor".*}$/gm);
    assert.equal(JSON.parse(checkpoints.at(-1)).more, undefined);
    assert.equal((await drain([...filter, "--resume"], { record: feedOf(changes), stdin: log })).stdout, "");
  });
  await fc.assert(property, { ...SEEDED, numRuns: 500 });
  assert.ok(met.tornCharacter > 10 && met.fullLastPage > 10 && met.cutByMirror > 100, JSON.stringify(met));
});

Deno.test("a real process that is killed in mid-drain resumes", async () => {
  await using endpoint = new PlainEndpoint();
  endpoint.changes = 6000;
  const { env } = endpoint;
  let log = new Uint8Array();
  for (const signal of ["SIGKILL", Deno.build.os === "windows" ? "SIGKILL" : "SIGINT"]) {
    const child = spawn(log.length ? ["drain", "--resume"] : ["drain", "--since", "0_"], { env });
    await new Blob([log]).stream().pipeTo(child.stdin);
    const chunks = [];
    for await (const chunk of child.stdout) if (chunks.push(chunk) === 3) child.kill(signal);
    assert.ok(!(await child.status).success);
    log = await new Blob([log, ...chunks]).bytes();
  }
  assert.ok(changesIn(log).length > 0 && changesIn(log).length < 6000);
  const { stdout } = exits(await run(["drain", "--resume"], { env, stdin: log }), 0);
  const ids = changesIn(await new Blob([log, stdout]).bytes()).map((change) => change.decision_id);
  assert.deepEqual(ids, Array.from({ length: 6000 }, (_, n) => idOf(n)));
});

Deno.test("a log of format 1 opens whole, also with a BOM, CRLF and blank lines", async () => {
  const log = await Deno.readTextFile(new URL("fixtures/log_format_1.ndjson", import.meta.url));
  const changes = changesUpTo(5).map((change) => ({ ...change, status: "dropped" }));
  const rest = `\n${
    toLines([{ change: changes[4] }, checkpoint("5_", { status: ["dropped", "superseded"] })])
  }`;
  for (const stdin of [log, `\ufeff${log.replaceAll("\n", "\r\n\r\n")}`]) {
    const { stdout } = exits(
      await drain(["--resume", "--status", "superseded, dropped,dropped"], {
        record: feedOf(changes),
        stdin,
      }),
      0,
    );
    assert.equal(stdout, rest);
    assert.deepEqual(changesIn(log + stdout), changes);
  }
});

Deno.test("only a checkpoint at the head has no more, and a run adds one only where the log is unfinished", async () => {
  const record = feedOf(changesUpTo(200));
  const checkpointsIn = ({ stdout }) => jsonLines(stdout).filter((line) => !line.change);
  const [opening, full, head] = [
    checkpoint("0_", { more: true }),
    checkpoint("200_", { more: true }),
    checkpoint("200_"),
  ];
  assert.deepEqual(checkpointsIn(await drain(["--since", "0_"], { record })), [opening, full, head]);
  for (
    const [lines, added] of [[[full], [head]], [[head, { change: changeOf(200) }], [head]], [
      [full, head],
      [],
    ]]
  ) {
    assert.equal((await drain(["--resume"], { record, stdin: toLines(lines) })).stdout, toLines(added));
  }
});

Deno.test("it never guesses where to start, and a refusal writes nothing", async () => {
  const start = toLines([checkpoint("0_")]);
  const logs = [
    ["", /no checkpoint/],
    [toLines([{ change: changeOf(0) }]), /no checkpoint/],
    [start.slice(0, 20), /no checkpoint/],
    [`${start}=======\n`, /Line 2.*merge-conflict/],
    [toLines([checkpoint("0_"), checkpoint("1_", { log: 2 })]), /Line 2.*"log"[^]*later format/],
    [`${start}{"cursor":""}`, /Line 2.*cursor is empty/],
    [Uint8Array.of(0xff, 0xfe, ...utf16(start)), /Line 1.*UTF-16/],
    [Uint8Array.of(...encode(start), ...utf16(start)), /Line 2.*UTF-16/],
    [start + "x".repeat(33 << 20), /Line 2.*32 MiB/],
    [start + toLines([{ change: changeOf(0) }]).repeat(10_001), /10,000 changes after its last checkpoint/],
    [
      toLines([checkpoint("0_", { status: ["dropped"] })]),
      /created with --status dropped, but this run has no --status/,
    ],
  ];
  const record = feedOf(changesUpTo(3));
  for (const [stdin, says] of logs) fails(await drain(["--resume"], { record, stdin }), 2, says);
  fails(
    await drain(["--resume", "--status", "open"], { record, stdin: start }),
    2,
    /created with no --status/,
  );
  assert.equal(record.seen.length, 0);
  fails(
    await drain(["--resume"], { record, stdin: `{"cursor":"0_","org_id":"org_other"}` }),
    1,
    /org_other.*org_acme/,
  );
});

Deno.test("a cursor that an earlier run has passed is not followed again, unless the log was begun anew", async () => {
  const circling = (request) =>
    request.params.arguments.since &&
    answer(request, { changes: [changeOf(0)], cursor: "1_", has_more: false });
  const scene = (...cursors) => ({
    record: feedOf([], { intercept: circling }),
    stdin: toLines(cursors.map((cursor) => checkpoint(cursor))),
  });
  fails(await drain(["--resume"], scene("0_", "1_", "2_")), 1, /"1_" came again/);
  exits(await drain(["--resume"], scene("0_", "1_", "0_")), 0);
  exits(await drain(["--resume"], scene("1_", "0_")), 0);
});

Deno.test("a line that could not be read again is not written", async () => {
  const record = feedOf([changeOf(0, { answer: "\x7f".repeat(6_000_000) })]);
  fails(await drain(["--since", "0_"], { record }), 1, /32 MiB a line/);
});

Deno.test("nothing is written before the first good page, and good pages are kept after a failure", async () => {
  const failingAt = (since) =>
    feedOf(changesUpTo(300), { intercept: ({ params }) => params.arguments.since === since && status(503) });
  fails(await drain(["--since", "0_"], { record: failingAt("0_") }), 1, /503/);
  fails(
    await drain(["--resume"], { record: failingAt("0_"), stdin: JSON.stringify(checkpoint("0_")) }),
    1,
    /503/,
  );
  const { stdout } = exits(await drain(["--since", "0_"], { record: failingAt("200_") }), 1);
  assert.equal(
    stdout,
    toLines([
      checkpoint("0_", { more: true }),
      ...changesUpTo(200).map((change) => ({ change })),
      checkpoint("200_", { more: true }),
    ]),
  );
});

Deno.test("it reads one page ahead of a slow reader and no more, and writes a page with its checkpoint", async () => {
  const { token, url, fetch, seen } = feedOf(changesUpTo(2000));
  const writes = [];
  const output = {
    isTerminal: false,
    write: (text) => new Promise((resolve) => writes.push({ text, resolve })),
  };
  const ended = main({ line: tokenize(["drain", "--since", "0_"]) }, {
    stdin: {},
    stdout: output,
    stderr: output,
  }, {
    token,
    url,
    fetch,
  });
  for (const page of [1, 2, 3]) {
    await until(() => writes.length === page);
    await new Promise((resolve) => setTimeout(resolve, 50));
    assert.equal(seen.filter(({ params }) => params.arguments.since).length, page + 1);
    assert.ok(writes.at(-1).text.endsWith(toLines([checkpoint(`${page * 200}_`, { more: true })])));
    writes.at(-1).resolve(page < 3);
  }
  assert.deepEqual([await ended, writes.length], [0, 3]);
});

Deno.test("a terminal gets rows and the cursor, unless it asks for JSON", async () => {
  const scene = {
    record: feedOf([changeOf(0, { answer: "a\x1b[2J\nb", owner: { name: "Amara" } })]),
    terminals: ["stdout"],
  };
  assert.equal(
    (await drain(["--since", "0_"], scene)).stdout,
    "2026-07-02 13:46Z  open         a\\u001b[2J b (Amara)\nContinue with --since 1_\n",
  );
  assert.equal((await drain(["--since", "1_"], scene)).stdout, "Continue with --since 1_\n");
  assert.equal((await drain(["--json"], scene)).stdout, toLines([checkpoint("1_")]));
});

Deno.test("a long drain into a file shows its count, on a terminal only", async () => {
  const slow = feedOf(changesUpTo(300));
  const record = { ...slow, fetch: (...request) => sleep(150).then(() => slow.fetch(...request)) };
  const stderrOf = async (terminals) => (await drain(["--since", "0_"], { record, terminals })).stderr;
  assert.match(await stderrOf(["stderr"]), /^\r200 changes/);
  assert.equal(await stderrOf([]), "");
});

Deno.test("watch notes an outage on stderr, loses nothing, and stops for a revoked token", async () => {
  const changes = [];
  const intercept = ({ n }) => n === 3 ? (changes.push(changeOf(0)), status(502)) : n === 6 && status(401);
  const printed = await runInProcess(["watch", "--interval", "0.1", "--retries", "0"], {
    record: feedOf(changes, { intercept }),
  });
  assert.equal(
    exits(printed, 1).stdout,
    toLines([checkpoint("0_"), { change: changeOf(0) }, checkpoint("1_")]),
  );
  assert.match(printed.stderr, /502\. Trying again in 0\.1 s\nError: .*401/);
});

Deno.test("a later change of a decision is not taken for the one that the log already has", async () => {
  // A record may move a decision's row when it changes again, so that the logged change never comes back.
  const later = changeOf(0, { changed_at: "2026-07-03T00:00:00Z" });
  const stdin = toLines([checkpoint("0_"), { change: changeOf(0) }]);
  assert.deepEqual(changesIn((await drain(["--resume"], { record: feedOf([later]), stdin })).stdout), [
    later,
  ]);
});
