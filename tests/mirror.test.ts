import assert from "node:assert/strict";
import { UserFile } from "../lib/files/user_file.ts";
import { logUpdates } from "../lib/log/follow.ts";
import { LogFile } from "../lib/log/log_file.ts";
import { sleep } from "../lib/support/abort.ts";
import { createTestRecord } from "../lib/testing/mod.ts";
import { rpcResult, toolError } from "../lib/testing/replies.ts";
import { PlainEndpoint } from "../scripts/load/endpoint.ts";
import { idOf } from "../scripts/load/payloads.ts";
import { FROM_SOURCE_WITH_FILES } from "../scripts/shell.ts";
import { onFakeClock } from "./support/clock.ts";
import {
  at,
  changeOf,
  changesIn,
  changesUpTo,
  checkpoint,
  cursorOf,
  feedOf,
  logOf,
  timedFeedOf,
} from "./support/feeds.ts";
import { folderWith, isWindows, utf16 } from "./support/folder.ts";
import { exits, fails, run, spawn, until } from "./support/process.ts";
import { jsonLines, pinOf, toLines } from "./support/samples.ts";
import { answer, failure, status } from "./support/scripted.ts";
import { sdkServer } from "./support/servers.ts";

const openLog = (folder, lockPath) =>
  LogFile.open(new UserFile(folder.at("log"), "write", { locations: new Map() }), lockPath);
const FOLLOW = ["mirror", "log", "--follow", "--interval", "0.1"];

Deno.test("a file with no log in it yet starts from the beginning, with a note, and later runs are silent", async () => {
  for (const log of [undefined, "", "\ufeff", "\n", `{"cur`, `{"cursor":"0_","org_\0\0`, "\0".repeat(900)]) {
    using folder = folderWith(log === undefined ? {} : { log });
    const changes = changesUpTo(3);
    const scene = { record: feedOf(changes) };
    assert.match(
      exits(await folder.run(["mirror", "log"], scene), 0).stderr,
      /^Starting a new log in log, from the beginning/,
    );
    assert.equal(folder.read("log"), logOf(changes));
    changes.push(changeOf(3));
    assert.deepEqual(await folder.run(["mirror", "log"], scene), {
      code: 0,
      stdout: "",
      stderr: "",
      screen: "",
    });
    assert.deepEqual(changesIn(folder.read("log")), changes);
  }
});

Deno.test("a torn last line is cut off, even with nothing new, and a whole one is kept", async () => {
  const whole = logOf(changesUpTo(2));
  const windows = `\ufeff${whole.replaceAll("\n", "\r\n")}`;
  const logs = [[`${whole}{"cha`, whole], [whole + "\0".repeat(300_000), whole], [whole.trim(), whole], [
    windows,
    windows,
  ]];
  for (const [log, repaired] of logs) {
    using folder = folderWith({ log });
    exits(await folder.run(["mirror", "log"], { record: feedOf(changesUpTo(2)) }), 0);
    assert.equal(folder.read("log"), repaired);
  }
});

Deno.test("it reads only the tail, however far back the last checkpoint is", async () => {
  const changes = changesUpTo(9000);
  const unfinished = toLines([checkpoint("0_"), ...changes.slice(0, 8000).map((change) => ({ change }))]);
  const head = `<<<<<<< only a read from the start would meet this\n${"\n".repeat(2_000_000)}`;
  using folder = folderWith({ log: head + unfinished });
  exits(await folder.run(["mirror", "log"], { record: feedOf(changes) }), 0);
  assert.deepEqual(changesIn(folder.read("log")), changes);
});

Deno.test("the part of a line where the tail starts is not read as a line", async () => {
  const changes = [changeOf(0, { answer: "=".repeat(400_000) })];
  using folder = folderWith({ log: logOf(changes) });
  exits(await folder.run(["mirror", "log"], { record: feedOf(changes) }), 0);
});

Deno.test("a file that it cannot continue is named with the cause, and left as it was", async () => {
  const log = logOf(changesUpTo(2));
  const files = [
    ["name,owner\nx,y", [], 2, /log is not a log/],
    ["hello", [], 2, /not a log/],
    [Uint8Array.of(0xe9), [], 2, /not a log/],
    ["x\n".repeat(400_000), [], 2, /not a log/],
    ["x".repeat(40 << 20), [], 2, /32 MiB/],
    [toLines([pinOf("q")]), [], 2, /log:1.*"pin"/],
    [utf16(log), [], 2, /UTF-16/],
    [log.replaceAll("\n", "\r"), [], 2, /carriage return/],
    [`${log}=======\n{"cha`, [], 2, /log:5.*merge-conflict/],
    [`${log}{"cha`, ["--status", "open"], 2, /created with no --status/],
    [`${log}{"cha`, ["--since", "0_"], 2, /already a log, and --since/],
    [log, ["--after", "7d"], 2, /already a log, and --after/],
    [`${log.replaceAll("acme", "other")}{"cha`, [], 1, /org_other.*org_acme/],
  ];
  for (const [content, flags, code, says] of files) {
    using folder = folderWith({ log: content });
    const before = folder.read("log");
    fails(await folder.run(["mirror", "log", ...flags], { record: feedOf(changesUpTo(3)) }), code, says);
    assert.ok(folder.read("log") === before);
  }
  using folder = folderWith({ log });
  const record = feedOf(changesUpTo(3));
  fails(await folder.run(["mirror", "."], { record }), 2, /folder/);
  Deno.chmodSync(folder.at("log"), 0o444);
  fails(await folder.run(["mirror", "log"], { record }), 1, /read-only/);
  Deno.chmodSync(folder.at("log"), 0o644);
  assert.equal(folder.read("log"), log);
});

Deno.test("a first run that fails leaves no file", async () => {
  using folder = folderWith();
  const record = feedOf([], { intercept: () => status(401) });
  for (const [flags, code] of [[[], 1], [["--since", "now", "--after", "1d"], 2], [["--interval", "5"], 2]]) {
    fails(await folder.run(["mirror", "log", ...flags], { record }), code, /\S/);
    assert.deepEqual(folder.names(), []);
  }
});

Deno.test("a first run that fails keeps an empty file that was there before", async () => {
  using folder = folderWith({ log: "" });
  fails(
    await folder.run(["mirror", "log"], { record: feedOf([], { intercept: () => status(401) }) }),
    1,
    /401/,
  );
  assert.deepEqual(folder.names(), ["log"]);
});

Deno.test("a failure in the middle exits 1, and the next run completes the log", async () => {
  using folder = folderWith();
  const changes = changesUpTo(450);
  const intercept = ({ params }) => params.arguments.since === "200_" && status(503);
  exits(await folder.run(["mirror", "log"], { record: feedOf(changes, { intercept }) }), 1);
  assert.deepEqual(changesIn(folder.read("log")), changes.slice(0, 200));
  fails(await folder.run(["list", "--log", "log"], { record: {} }), 1, /unfinished[^]*mirror/);
  exits(await folder.run(["mirror", "log"], { record: feedOf(changes) }), 0);
  assert.deepEqual(changesIn(folder.read("log")), changes);
});

Deno.test("changes reach the disk before their checkpoint is written, and a failed write is taken back", async () => {
  using folder = folderWith();
  const log = await openLog(folder);
  const { prototype } = Deno.FsFile;
  const { syncData } = prototype;
  const sizesAtSync = [];
  try {
    prototype.syncData = function () {
      if (sizesAtSync.push(this.statSync().size) > 1) {
        throw new Error("No space left on device (os error 28)");
      }
    };
    await log.append({ changes: "change\n", checkpoint: "checkpoint\n" });
    await failure(log.append({ changes: "more\n", checkpoint: "next\n" }), "io_error", /No space left/);
  } finally {
    prototype.syncData = syncData;
    await log.close();
  }
  assert.deepEqual([sizesAtSync[0], folder.read("log")], ["change\n".length, "change\ncheckpoint\n"]);
});

Deno.test(
  "--follow stops before writing, once its file is moved, replaced or emptied",
  { ignore: isWindows },
  async () => {
    const disturbances = [
      [(folder) => Deno.renameSync(folder.at("log"), folder.at("old")), /moved/],
      [
        (
          folder,
        ) => (Deno.renameSync(folder.at("log"), folder.at("old")), folder.write("log", folder.read("old"))),
        /moved/,
      ],
      [(folder) => folder.write("log", ""), /emptied/],
      // Writing the whole file again would first empty it, and mirror can look at just that moment.
      [(folder) => Deno.writeTextFileSync(folder.at("log"), "\n", { append: true }), /written to/],
    ];
    for (const [disturb, says] of disturbances) {
      using folder = folderWith({ log: "" });
      const changes = changesUpTo(1);
      const following = folder.run(FOLLOW, { record: feedOf(changes) });
      await until(() => folder.read("log") === logOf(changes));
      disturb(folder);
      changes.push(changeOf(1));
      fails(await following, 1, says);
      for (const name of folder.names()) assert.doesNotMatch(folder.read(name), /"d1"/);
    }
  },
);

Deno.test("a second run gives up on a locked log, and writes nothing", async () => {
  using folder = folderWith({ log: logOf([]) });
  const holder = await openLog(folder, isWindows ? folder.at("log.decisionscope-lock") : undefined);
  const record = feedOf(changesUpTo(3));
  fails(
    await folder.run(["mirror", "log"], { record }).finally(() => holder.close()),
    1,
    /log is locked by another run/,
  );
  assert.deepEqual([folder.read("log"), record.seen.length], [logOf([]), 0]);
});

Deno.test("an expired cursor stops a long run only while the head is still served, and says how to start again", async () => {
  const refuse = ({ id }) => rpcResult(id, toolError("cursor expired"));
  for (const args of [FOLLOW, ["watch", "--since", "0_", "--interval", "0.1"]]) {
    using folder = folderWith();
    const record = feedOf(changesUpTo(1), {
      intercept: (request) => request.params.arguments.since === "1_" && refuse(request),
    });
    assert.match(exits(await folder.run(args, { record }), 1).stderr, /no longer accepts[^]*mirror NEW_FILE/);
    assert.equal(record.seen.filter(({ params }) => params.arguments.since === "1_").length, 5);
    if (args === FOLLOW) {
      fails(await folder.run(["mirror", "log"], { record }), 1, /If this keeps happening.*mirror NEW_FILE/);
    }
  }
  using folder = folderWith();
  const intercept = (request) => request.n > 8 ? status(401) : request.n > 2 && refuse(request);
  fails(await folder.run(FOLLOW, { record: feedOf(changesUpTo(1), { intercept }) }), 1, /Error: .*401/);
});

Deno.test("real processes that are killed, with a rival running, leave every change once and every line JSON", async () => {
  using folder = folderWith({ log: "" });
  await using endpoint = new PlainEndpoint();
  endpoint.changes = 20_000;
  endpoint.latencyMs = 5;
  const options = { program: FROM_SOURCE_WITH_FILES, cwd: folder.path, env: endpoint.env };
  const size = () => Deno.statSync(folder.at("log")).size;
  for (let round = 0; round < 4; round++) {
    const before = size();
    const rivals = [
      spawn(["mirror", "log", "--follow"], options),
      spawn(["mirror", "log", "--follow"], options),
    ];
    await until(() => size() > before);
    for (const rival of rivals) {
      await sleep(round * 7);
      killIfRunning(rival);
    }
    await Promise.all(rivals.map((rival) => rival.output()));
    endpoint.changes += 1000;
  }
  exits(await run(["mirror", "log"], options), 0);
  const ids = jsonLines(folder.read("log")).flatMap(({ change }) => change?.decision_id ?? []);
  assert.deepEqual(ids, Array.from({ length: endpoint.changes }, (_, n) => idOf(n)));
});

function killIfRunning(child) {
  try {
    child.kill("SIGKILL");
  } catch {
    // It gave up on the lock, and has already exited.
  }
}

Deno.test("Ctrl-C and SIGTERM end a long command quietly, with its session, and never with 0", {
  ignore: isWindows,
}, async () => {
  using folder = folderWith({ d: toLines([pinOf("stall")]) });
  using server = sdkServer({ hasSessions: true });
  for (const [signal, code] of [["SIGINT", 130], ["SIGTERM", 143]]) {
    for (const args of [["mirror", "log", "--follow"], ["watch"], ["verify", "d"]]) {
      server.methods.length = 0;
      const child = spawn(args, { program: FROM_SOURCE_WITH_FILES, cwd: folder.path, env: server.env });
      await until(() => server.methods.length >= 4);
      child.kill(signal);
      const output = await child.output();
      assert.deepEqual([output.code, server.sessions.size], [code, 0]);
      assert.doesNotMatch(new TextDecoder().decode(output.stderr), /Error/);
    }
  }
});

Deno.test("a log of format 1 opens whole through mirror and list", async () => {
  const log = await Deno.readTextFile(new URL("fixtures/log_format_1.ndjson", import.meta.url));
  using folder = folderWith({ log });
  const changes = changesUpTo(5).map((change) => ({ ...change, status: "dropped" }));
  const listed = async () =>
    jsonLines(
      exits(await folder.run(["list", "--log", "log", "--history", "--json"], { record: {} }), 0).stdout,
    );
  assert.deepEqual(await listed(), changes.slice(0, 4).reverse());
  exits(
    await folder.run(["mirror", "log", "--status", "superseded,dropped"], { record: feedOf(changes) }),
    0,
  );
  assert.ok(folder.read("log").startsWith(log.replace(/.*$/, "")));
  assert.deepEqual(await listed(), changes.toReversed());
});

Deno.test("a log of format 2 opens whole, and is continued", async () => {
  using folder = folderWith({
    log: await Deno.readTextFile(new URL("fixtures/log_format_2.ndjson", import.meta.url)),
  });
  const changes = changesUpTo(5);
  const listed = async () => {
    const { stdout, stderr } = exits(await folder.run(["list", "--log", "log", "--json"], { record: {} }), 0);
    return [jsonLines(stdout).reverse(), /unfinished/.test(stderr)];
  };
  assert.deepEqual(await listed(), [changes.slice(0, 4), true]);
  exits(await folder.run(["mirror", "log"], { record: feedOf(changes) }), 0);
  assert.deepEqual(await listed(), [changes, false]);
});

Deno.test("a mirror has the earlier states that a live table has lost", async () => {
  using folder = folderWith();
  const record = createTestRecord({ samples: false });
  for (const change of [() => record.decide("logo", { answer: "New logo." }), () => record.drop("logo")]) {
    change();
    exits(await folder.run(["mirror", "log"], { record }), 0);
  }
  const statuses = async (...flags) =>
    jsonLines((await folder.run(["list", "--history", "--json", ...flags], { record })).stdout).map((
      { status },
    ) => status);
  assert.deepEqual([await statuses(), await statuses("--log", "log")], [["dropped"], ["dropped", "open"]]);
});

Deno.test("a log that is emptied just before any write is left empty, with no hole", async () => {
  const { prototype } = Deno.FsFile;
  const { write } = prototype;
  for (const emptiedAt of [1, 2, 3, 4]) {
    using folder = folderWith({ log: logOf(changesUpTo(1)) });
    let writes = 0;
    prototype.write = function (bytes) {
      if (++writes === emptiedAt) Deno.truncateSync(folder.at("log"));
      return write.call(this, bytes);
    };
    const running = folder.run(["mirror", "log"], { record: feedOf(changesUpTo(500)) });
    fails(await running.finally(() => prototype.write = write), 1, /log was emptied/);
    assert.equal(folder.read("log"), "");
  }
});

Deno.test("a lock file, as on Windows, keeps out other runs but not readers, and is removed", async () => {
  using folder = folderWith({ log: logOf([]) });
  const log = await openLog(folder, folder.at("lock"));
  {
    using reader = Deno.openSync(folder.at("log"));
    assert.ok(await reader.tryLock(true));
  }
  await failure(openLog(folder, folder.at("lock")), "io_error", /log is locked/);
  await log.close();
  folder.write("log", "no log\n");
  await failure(openLog(folder, folder.at("lock")), "invalid_argument", /not a log/);
  assert.deepEqual(folder.names(), ["log"]);
});

Deno.test("a log that is ahead of its record stops mirror before it writes", async () => {
  const rows = [at(0, 1.7e12), at(1, 1.7e12), at(2, 1.7e12 + 1)];
  const noHead = ({ params }) => params.name !== "whoami" && !params.arguments.since && status(500);
  const cases = [
    [rows, timedFeedOf(rows), 0],
    [rows, timedFeedOf(rows.slice(0, 2)), 1],
    [rows.slice(0, 2), timedFeedOf(rows.slice(0, 1)), 1],
    [rows, timedFeedOf([]), 1],
    [rows, timedFeedOf([], { intercept: noHead }), 0],
  ];
  for (const [mirrored, record, code] of cases) {
    for (const filter of [[], ["--status", "dropped"]]) {
      using folder = folderWith();
      exits(await folder.run(["mirror", "log", ...filter], { record: timedFeedOf(mirrored) }), 0);
      const whole = folder.read("log");
      folder.write("log", `${whole}{"cha`);
      const { stderr } = exits(await folder.run(["mirror", "log", ...filter], { record }), code);
      assert.match(stderr, code ? /ahead of[^]*restored.*wrong clock.*Keep this log/ : /^$/);
      assert.equal(folder.read("log"), code ? `${whole}{"cha` : whole);
    }
  }
});

Deno.test("a cursor that only looks like a time far ahead does not stop mirror", async () => {
  const to = "20260702134640_d0";
  using folder = folderWith({ log: logOf(changesUpTo(1), { to }) + toLines([checkpoint(to)]) });
  const record = feedOf(changesUpTo(1), {
    intercept: (request) =>
      request.params.arguments.since === "0_" &&
      answer(request, { changes: changesUpTo(1), cursor: to, has_more: false }),
  });
  exits(await folder.run(["mirror", "log"], { record }), 0);
});

Deno.test("a run that follows asks for the head every few minutes, and notices a restore", async () => {
  const rows = [at(0, 1e12 - 1), at(1, 1e12)];
  const { client, seen } = timedFeedOf(rows);
  const { seconds } = await onFakeClock(() =>
    failure(
      async () => {
        const run = { client: () => client, progress: { update() {} }, checksHead: true };
        for await (const { cursor } of logUpdates({ since: "0_", interval: 60 }, run)) {
          if (Date.now() > 1e12 + 90_000 && cursor === cursorOf(rows.at(-1))) rows.pop();
        }
      },
      "expired_cursor",
      /restored/,
    )
  );
  const heads = seen.filter(({ params }) => params.name !== "whoami" && !params.arguments.since);
  assert.deepEqual([heads.length, Math.round(seconds / 60)], [2, 6]);
});
