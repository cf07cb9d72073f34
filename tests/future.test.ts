import assert from "node:assert/strict";
import { logUpdates } from "../lib/log/follow.ts";
import { drain, list, watch } from "../mod.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { onFakeClock } from "./support/clock.ts";
import { at, changesIn, cursorOf, feedOf, logOf, timedFeedOf } from "./support/feeds.ts";
import { folderWith } from "./support/folder.ts";
import { exits, fails } from "./support/process.ts";
import { jsonLines } from "./support/samples.ts";
import { failure } from "./support/scripted.ts";

const inMinutes = (n, minutes, fields) => at(n, Date.now() + minutes * 60_000, fields);
const NAMES_BOTH_CLOCKS =
  /"d999" is dated "\d{4}-.*Z", over 5 minutes ahead of this machine's clock \(\d{4}-.*Z\)/;

Deno.test("mirror stops before a change from the future with a finished log, and later misses nothing", async () => {
  for (const before of [0, 1, 199, 200, 201]) {
    for (const flags of [[], ["--status", "dropped"]]) {
      using folder = folderWith();
      const rows = Array.from({ length: before }, (_, n) => inMinutes(n, n - 300, { status: "dropped" }));
      rows.push(inMinutes(999, 6));
      const mirror = () => folder.run(["mirror", "log", ...flags], { record: timedFeedOf(rows) });
      fails(await mirror(), 1, NAMES_BOTH_CLOCKS);
      assert.deepEqual(changesIn(folder.read("log")), rows.slice(0, -1));
      const listed = exits(await folder.run(["list", "--log", "log", "--history"], { record: {} }), 0);
      assert.doesNotMatch(listed.stderr, /unfinished/);

      rows.splice(-1, 0, inMinutes(500, 0, { status: "dropped" }));
      fails(await mirror(), 1, NAMES_BOTH_CLOCKS);
      assert.deepEqual(changesIn(folder.read("log")), rows.slice(0, -1));
    }
  }
});

Deno.test("drain delivers what comes before it and then fails, with any kind of cursor, and list shows it", async () => {
  const rows = [inMinutes(0, -1), inMinutes(1, 4), inMinutes(999, 60)];
  for (const [record, cursor] of [[timedFeedOf(rows), cursorOf(rows[1])], [feedOf(rows), "2_"]]) {
    const { stdout, stderr } = exits(await runInProcess(["drain", "--since", "0_"], { record }), 1);
    assert.deepEqual([changesIn(stdout), jsonLines(stdout).at(-1).cursor], [rows.slice(0, 2), cursor]);
    assert.match(stderr, NAMES_BOTH_CLOCKS);

    const pages = drain(record.client, { since: "0_" });
    assert.deepEqual((await pages.next()).value.changes, rows.slice(0, 2));
    await failure(Array.fromAsync(pages), "future_change", NAMES_BOTH_CLOCKS);
    assert.deepEqual(await list(record.client), rows.toReversed());
    assert.deepEqual((await record.client.listDecisionChanges({ since: "0_" })).changes, rows);
  }
});

Deno.test("a head cursor from the future starts a reader at the present", async () => {
  const rows = [inMinutes(0, -90), inMinutes(1, -1), inMinutes(999, 60)];
  const record = timedFeedOf(rows);
  const { stdout, stderr } = exits(await runInProcess(["drain"], { record }), 1);
  assert.deepEqual([changesIn(stdout), jsonLines(stdout).at(-1).cursor], [[], cursorOf(rows[1])]);
  assert.match(stderr, NAMES_BOTH_CLOCKS);
  assert.equal((await watch(record.client).next()).value.cursor, cursorOf(rows[1]));
});

Deno.test("watch and --follow say so once, deliver what arrives meanwhile, and the change in its time", async () => {
  const readers = [
    (client, onRetry) => watch(client, { since: "0_", intervalMs: 20_000, onRetry }),
    (client, onRetry) =>
      logUpdates({ since: "0_", interval: 20 }, {
        client: () => client,
        progress: { update() {}, tellPerson: assert.fail, onRetry },
        checksHead: true,
      }),
  ];
  for (const open of readers) {
    await onFakeClock(async () => {
      const rows = [inMinutes(0, -1), inMinutes(999, 7)];
      const intercept = ({ n }) => void (n === 6 && rows.splice(1, 0, inMinutes(1, 0)));
      const [read, heard] = [[], []];
      for await (
        const page of open(timedFeedOf(rows, { intercept }).client, ({ code }) => heard.push(code))
      ) {
        if (read.push(...page.changes) === 3) break;
      }
      assert.deepEqual([read, heard], [rows, ["future_change"]]);
    });
  }
});

Deno.test("a saved cursor from the future is refused, and its log is left as it was", async () => {
  const rows = [inMinutes(0, -1), inMinutes(999, 6)];
  const since = cursorOf(rows[1]);
  const stdin = logOf(rows, { to: since });
  using folder = folderWith({ log: `${stdin}{"cha` });
  const commands = [
    ["mirror", "log"],
    ["mirror", "log", "--follow"],
    ["mirror", "new", "--since", since],
    ["drain", "--resume"],
    ["watch", "--since", since],
  ];
  for (const args of commands) {
    fails(
      await folder.run(args, { record: timedFeedOf(rows), stdin }),
      1,
      /saved cursor .* ahead[^]*new one/,
    );
  }
  assert.deepEqual([folder.names(), folder.read("log")], [["log"], `${stdin}{"cha`]);
  for (const read of [drain, watch]) {
    await failure(read(timedFeedOf(rows).client, { since }).next(), "expired_cursor", /clock/);
  }
});
