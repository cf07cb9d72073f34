import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import widthOf from "string-width";
import { DAY_MS } from "../lib/schemas/time.ts";
import { createDemoRecord } from "../lib/testing/demo.ts";
import { drain, list } from "../mod.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { FROM_SOURCE_WITH_FILES } from "../scripts/shell.ts";
import { at, changeOf, changesUpTo, checkpoint, feedOf, listOverMcp, logOf } from "./support/feeds.ts";
import { folderWith, isWindows } from "./support/folder.ts";
import { outsideCode, SLY, WORKFLOW_COMMAND } from "./support/markup.ts";
import { exits, fails, run } from "./support/process.ts";
import { found, jsonLines, toLines } from "./support/samples.ts";
import { failure, status } from "./support/scripted.ts";

const on = (day, decision_id, fields) => ({
  ...found,
  decision_id,
  changed_at: `2026-03-0${day}T09:30:00Z`,
  ...fields,
});
const FEED = [
  on(1, "sso", { answer: "Offer SSO.", status: "blocked", conditions: "After review." }),
  on(2, "street", {
    answer: "Rename the Straße.",
    rationale: "Too long.",
    status: "blocked",
    owner: { name: "Tomás" },
    due_at: "2026-01-06 10:00:00+00",
  }),
  on(3, "logo", {
    answer: "New logo.",
    rationale: "It won’t ‘go–live’. が",
    status: "dropped",
    owner: { name: "Lee, Ann" },
    due_at: "2026-01-05",
    source: { system: "github", ref: "acme/mono#7", url: "https://github.example/issues/7" },
  }),
  on(3, "sso", { answer: "Offer SSO." }),
];
const UNFINISHED = logOf(FEED).replace(/}\n$/, `,"more":true}\n`);
const listed = (args, changes = FEED, scene = {}) =>
  runInProcess(["list", ...args], { record: feedOf(changes), ...scene });

Deno.test("the library, the live command and a log give the same list for each filter", async () => {
  const queries = [
    [{}, [3, 2, 1]],
    [{ history: true }, [3, 2, 1, 0]],
    [{ status: ["blocked"] }, [1]],
    [{ status: ["blocked"], history: true }, [1, 0]],
    [{ after: "2026-03-02T09:30" }, [3, 2, 1]],
    [{ after: "2026-03-02T09:30:01Z" }, [3, 2]],
    [{ owner: "TOMA\u0301S" }, [1]],
    [{ search: "long  STRASSE" }, [1]],
    [{ search: "review" }, []],
    [{ search: "review", history: true }, [0]],
    [{ search: "logo sso" }, []],
    [{ owner: "tomas" }, [1]],
    [{ owner: ["tomas", "lee, ann"] }, [2, 1]],
    [{ owner: "tomas, lee" }, []],
    [{ search: `won't "go-live"` }, [2]],
    [{ search: "github acme/mono#7" }, [2]],
    [{ search: "issues/7" }, [2]],
    [{ search: "か" }, []],
    [{ overdue: true }, [1]],
  ];
  using folder = folderWith({ log: `\ufeff${logOf(FEED).replaceAll("\n", "\r\n")}` });
  for (const [filters, indexes] of queries) {
    const expected = indexes.map((index) => FEED[index]);
    assert.deepEqual(await list(feedOf(FEED, { size: () => 3 }).client, filters), expected);
    const flags = [
      "--json",
      ...Object.entries(filters).flatMap(([name, value]) =>
        value === true ? `--${name}` : [value].flat().map((item) => `--${name}=${item}`)
      ),
    ];
    for (
      const printed of [
        await listed(flags),
        await folder.run(["list", "--log", "log", ...flags], { record: { token: "" } }),
      ]
    ) {
      assert.deepEqual(jsonLines(exits(printed, 0).stdout), expected);
      assert.equal(/^No \w+ matches/.test(printed.stderr), expected.length === 0);
    }
  }
  const { client } = feedOf(FEED);
  assert.equal((await list(client, { after: new Date("2026-03-03") })).length, 2);
  for (const options of [{ after: new Date(NaN) }, { after: "soon" }, { since: "0_" }]) {
    await failure(list(client, options), "invalid_argument");
  }
});

Deno.test("a failure prints no partial list, in any format", async () => {
  const record = feedOf(changesUpTo(300), { intercept: ({ n }) => n % 2 === 0 && status(403) });
  for (const format of ["text", "json", "csv", "markdown"]) {
    fails(await listed(["--format", format], [], { record }), 1, /403/);
  }
});

Deno.test("a log that may mislead gets a note, or is refused", async () => {
  const logs = [
    [logOf(FEED, { from: "7_" }), 0, /does not start at the beginning/],
    [`${logOf(FEED)}\n{"cha\n\0\0`, 0, /^Skipped 2 lines of log.*line 8, line 9\)\n$/],
    [logOf(FEED, { status: ["blocked"] }), 2, /--status blocked.*\nAdd --history/],
    [logOf(FEED) + toLines([checkpoint("0_", { org_id: "org_other" })]), 2, /log:7.*two organizations/],
    [`${logOf(FEED)}=======\n`, 2, /log:7.*merge-conflict/],
    [logOf(FEED) + toLines([checkpoint("4_", { more: true })]), 0, /^log ends in an unfinished run.*mirror/],
    [logOf(FEED) + toLines([{ change: FEED[3] }]), 0, /^log ends in an unfinished run/],
    [UNFINISHED, 1, /log is unfinished[^]*mirror/],
    [UNFINISHED + logOf([], { from: "9_", to: "9_" }), 0, /^log joins an unfinished log/],
    [UNFINISHED + logOf(FEED), 0, /^$/],
    [logOf(FEED, { from: "7_" }) + logOf(FEED), 0, /^$/],
    [
      logOf(FEED.slice(0, 2)) + logOf(FEED.slice(2), { from: "7_", to: "9_" }),
      0,
      /^log joins logs that do not meet/,
    ],
    [
      logOf(FEED.slice(2), { from: "7_", to: "9_" }) + logOf(FEED.slice(0, 2)),
      0,
      /^log joins logs that do not meet/,
    ],
    [logOf(FEED.slice(2), { from: "2_", to: "9_" }) + logOf(FEED.slice(0, 2)), 0, /^$/],
    [Uint8Array.of(...new TextEncoder().encode(logOf(FEED)), 0xe9, 0x0a), 0, /line 7 is not valid UTF-8/],
    ["name,owner\n", 2, /not a log/],
    ["", 2, /not a log/],
  ];
  for (const [log, code, says] of logs) {
    using folder = folderWith({ log });
    const { stdout, stderr } = exits(
      await folder.run(["list", "--log", "log", "--json"], { record: {} }),
      code,
    );
    const notes = stderr.replace(/^The log's newest.*\n/m, "");
    assert.deepEqual([says.test(notes), jsonLines(stdout).length], [true, code ? 0 : 3], stderr);
  }
});

Deno.test("a short log inside a long one does not make a gap before the next log", async () => {
  const days = (...days) => days.map((day) => on(day, `d${day}`));
  const long = logOf(days(1, 6));
  const inside = logOf(days(2, 3), { from: "11_", to: "13_" });
  for (const [next, says] of [[days(5, 8), /^$/], [days(7, 8), /logs that do not meet/]]) {
    using folder = folderWith({ log: long + inside + logOf(next, { from: "21_", to: "23_" }) });
    assert.match(exits(await folder.run(["list", "--log", "log"], { record: {} }), 0).stderr, says);
  }
});

Deno.test("JSON keeps large integers from a log, and a long list comes whole", async () => {
  const change = `{"decision_id":"d","changed_at":"2026-03-01","context":{"id":12345678901234567890}}`;
  using folder = folderWith({ log: `${logOf([])}{"change":${change}}\n` });
  assert.equal((await folder.run(["list", "--log", "log", "--json"], { record: {} })).stdout, `${change}\n`);
  const changes = Array.from({ length: 2001 }, (_, n) => at(n, n));
  assert.deepEqual(jsonLines((await listed(["--json"], changes)).stdout), changes.toReversed());
  assert.equal(
    (await listed(["--format", "csv"], changesUpTo(2001))).stdout.match(/^\ufeff?(decision_id|d\d+),/gm)
      .length,
    2002,
  );
});

Deno.test("CSV has a BOM and a header, quotes what needs it, and runs no formula", async () => {
  const header = "\ufeffdecision_id,changed_at,status,answer,conditions,owner,source,decided_at,due_at\n";
  const change = on(1, "d", {
    answer: `=A1, "x"\r\n2`,
    conditions: `a;=b\t+c\n-d; "@e`,
    owner: { name: "@me" },
    due_at: "-1",
  });
  assert.equal(
    (await listed(["--format", "csv"], [change])).stdout,
    `${header}d,2026-03-01T09:30:00Z,open,"'=A1, ""x""\n2","a;'=b\t'+c\n'-d; ""'@e",'@me,https://slack.example/C1/2,2026-02-10T10:00:00Z,'-1\n`,
  );
  assert.equal((await listed(["--format", "csv"], [])).stdout, header);
});

Deno.test("text is grouped by day, and a history reads as a timeline", async () => {
  assert.match(
    (await listed([])).stdout,
    /^Tuesday 2026-03-03\n• open +Offer SSO\.\n +09:30 · Owner: Amara\n +slack C1\/2 https[^]*✗ DROPPED +New logo[^]*Monday 2026-03-02\n! blocked[^]*3 decisions, 1 reversal/,
  );
  assert.equal(
    (await listed(["--history", "--search", "sso"])).stdout,
    `Offer SSO.
  2026-03-01 │ 09:30  ! blocked
             │ Conditions: After review.
             │ Owner: Amara
             │ Source: slack C1/2 https://slack.example/C1/2
  2026-03-03 │ 09:30  • open
             │ Conditions: none

2 changes, 0 reversals. Times are UTC.
`,
  );
});

Deno.test("text fits a terminal, with long and Japanese text", async () => {
  const text = "新しいオンボーディングは、すべてのプランに提供します。 And a long English tail follows it. "
    .repeat(3);
  for (const flags of [[], ["--history"]]) {
    const scene = { terminals: ["stdout"], columns: 60, hasColour: true };
    const { stdout } = await listed(flags, [on(1, "d", { answer: text, conditions: text })], scene);
    const plain = stripVTControlCharacters(stdout);
    assert.ok(plain.split("\n").every((line) => widthOf(line) <= 60), plain);
    assert.equal(plain.replace(/[\s│]/g, "").split(text.replace(/\s/g, "")).length - 1, 2);
  }
});

Deno.test("the record's text stays text in every format, and fields of any type are survived", async () => {
  const withAll = (value) => Object.fromEntries(Object.keys(found).map((key) => [key, value]));
  const changes = [
    changeOf(0, {
      ...withAll(SLY),
      decision_id: SLY,
      changed_at: SLY,
      owner: { name: SLY },
      source: { url: SLY },
    }),
    ...[null, 7, [], {}].map((odd, n) => changeOf(n + 1, withAll(odd))),
  ];
  for (
    const flags of [[], ["--history"], ...["json", "csv", "markdown"].map((format) => ["--format", format])]
  ) {
    const { stdout } = exits(await listed(flags, changes), 0);
    assert.match(stdout, /@everyone/);
    assert.doesNotMatch(stdout, WORKFLOW_COMMAND);
    assert.doesNotMatch(stdout, /(?![\n\t])\p{Cc}|undefined|\[object/u);
    if (flags.includes("markdown")) assert.doesNotMatch(outsideCode(stdout), /everyone|<b>|evil|#12/);
  }
});

Deno.test("the demo has a week of changes on any date, and one feed for the whole of a day", async () => {
  for (const day of ["2026-06-01", "2031-12-31"]) {
    const [early, late] = await Promise.all(["00:00", "23:59"].map((time) => {
      const now = Date.parse(`${day}T${time}Z`);
      return list(createDemoRecord(now).client(), { after: new Date(now - 7 * 86_400_000) });
    }));
    assert.deepEqual(early, late);
    assert.deepEqual(early.map((change) => change.status), [
      "in_progress",
      "dropped",
      "superseded",
      "blocked",
    ]);
  }
});

Deno.test("a filtered log says what it lacks, and does not answer for other statuses", async () => {
  using folder = folderWith({ log: logOf([FEED[2]], { status: ["dropped"] }) });
  const history = (...flags) => folder.run(["list", "--log", "log", "--history", ...flags], { record: {} });
  assert.match(exits(await history(), 0).stderr, /only changes with these statuses: dropped/);
  fails(await history("--status", "dropped,open"), 2, /no open changes/);
});

Deno.test("wrapping starts no line with a workflow command, and blank text does not unpair code spans", async () => {
  for (let words = 1; words < 20; words++) {
    const scene = { terminals: ["stdout"], columns: 60 };
    assert.doesNotMatch(
      (await listed([], [on(1, "d", { answer: `${"abcd ".repeat(words)}::error::x` })], scene)).stdout,
      WORKFLOW_COMMAND,
    );
  }
  const { stdout } = await listed(["--format", "markdown"], [
    on(1, "d", { status: "_", answer: "@everyone ` x" }),
  ]);
  assert.doesNotMatch(outsideCode(stdout), /everyone/);
});

Deno.test("logs that are joined in any order give one list, by time to the microsecond, in any spelling", async () => {
  const change = (decision_id, status, changed_at) => ({ decision_id, status, changed_at });
  const history = [
    change("b", "dropped", "2026-03-01 09:30:00.000900+00"),
    change("a", "blocked", "2026-03-01T04:30:00.0009-05:00"),
    change("b", "open", "2026-03-01 09:30:00.0001"),
    change("a", "open", "2026-03-01 18:00:00+09"),
  ];
  const [old, middle, recent] = [history.slice(2), history.slice(1, 3), history.slice(0, 2)].map((part) =>
    logOf(part.toReversed())
  );
  const respelled = logOf([change("a", "open", "2026-03-01T09:00:00.000Z")]);
  for (const log of [old + middle + recent, recent + middle + old, respelled + middle + recent + old]) {
    using folder = folderWith({ log });
    const run = (...flags) => folder.run(["list", "--log", "log", ...flags], { record: {} });
    const json = async (...flags) => jsonLines((await run("--json", ...flags)).stdout);
    assert.deepEqual([await json(), await json("--history"), await json("--status", "open")], [
      history.slice(0, 2),
      history,
      [],
    ]);
    for (const flags of [["--format", "markdown"], [], ["--status", "open"]]) {
      assert.match((await run(...flags)).stdout, /newest change is from 2026-03-01 09:30/);
    }
  }
});

Deno.test("overdue is past due and unfinished, and every text format shows the date", async () => {
  const due_at = "2026-01-05 00:00:00+00";
  const changes = [
    ...["fulfilled", "dropped", "superseded"].map((status) => on(1, status, { status, due_at })),
    on(1, "later", { due_at: "2999-01-01T00:00:00Z" }),
    on(1, "late", { due_at }),
  ];
  assert.deepEqual(jsonLines((await listed(["--overdue", "--json"], changes)).stdout), changes.slice(-1));
  for (const flags of [[], ["--history"], ["--format", "markdown"]]) {
    assert.match((await listed(["--overdue", ...flags], changes)).stdout, /Due: `?2026-01-05(?! 00)/);
  }
});

Deno.test("the notes repeat the filters, and say when the record has no earlier states", async () => {
  const flags = [
    "--after",
    "2026-03-01",
    "--status",
    "open",
    "--owner",
    "a",
    "--owner",
    "b, c",
    "--search",
    "d e",
    "--overdue",
  ];
  const [filters, period] = (await listed(flags)).stderr.split(". ");
  assert.equal(
    filters,
    `No decision matches --after 2026-03-01T00:00:00.000Z --status open --owner "a" --owner "b, c" --search "d e" --overdue (a comma is part of a name: repeat --owner for several)`,
  );
  assert.match(period, /^This covers the last \d+ days, from 2026-03-01 00:00/);
  assert.match((await listed(["--history"], FEED.slice(1))).stderr, /Only a mirror has earlier states/);
  assert.equal((await listed(["--history", "--status", "dropped"])).stderr, "");
});

Deno.test("of two states that a log has for one decision and time, the later line counts", async () => {
  using folder = folderWith({ log: logOf([changeOf(0), changeOf(0, { status: "dropped" })]) });
  const { stdout } = await folder.run(["list", "--log", "log", "--json"], { record: {} });
  assert.deepEqual(jsonLines(stdout).map(({ status }) => status), ["dropped"]);
});

Deno.test("a reversal is not hidden by a time that cannot be read, or by another state at the same time", async () => {
  const [open, dropped] = ["open", "dropped"].map((status) => on(2, "d", { status }));
  for (
    const changes of [
      [{ ...open, changed_at: "some day" }, dropped],
      [open, { ...dropped, changed_at: "some day" }],
      [open, dropped],
      [dropped, open],
    ]
  ) {
    using folder = folderWith({ log: changes.map((change) => logOf([change])).join("") });
    const { stdout } = await folder.run(["list", "--log", "log", "--json"], { record: {} });
    assert.deepEqual(jsonLines(stdout).map(({ status }) => status), ["dropped"]);
  }
});

Deno.test("a row whose lifecycle has ended is shown as a reversal, and is not overdue", async () => {
  const rows = [on(1, "d", { lifecycle_state: "Abandoned", due_at: "2026-01-01" })];
  assert.match((await listed([], rows)).stdout, /✗ ABANDONED[^]*1 reversal/);
  assert.match((await listed(["--format=markdown"], rows)).stdout, /❌ .*Abandoned/);
  assert.equal((await listed(["--overdue", "--json"], rows)).stdout, "");
});

Deno.test("a row has one status in every filter and in the CSV, and stays as it was in JSON", async () => {
  const cases = [
    [{ status: "open", lifecycle_state: "reversed" }, "dropped"],
    [{ status: "fulfilled", lifecycle_state: " Superseded" }, "superseded"],
    [{ status: "Abandoned", lifecycle_state: "superseded" }, "dropped"],
    [{ status: "superseded", lifecycle_state: "dropped" }, "superseded"],
    [{ status: null, lifecycle_state: "abandoned" }, "dropped"],
    [{ status: "open", lifecycle_state: "blocked" }, "open"],
  ];
  for (const [fields, expected] of cases) {
    const rows = [on(1, "d", fields)];
    assert.equal((await listed(["--format=csv"], rows)).stdout.split("\n")[1].split(",")[2], expected);
    for (const asked of ["open", "fulfilled", "dropped", "superseded"]) {
      const [record, status] = [feedOf(rows), [asked]];
      const results = [
        jsonLines((await listed(["--json", "--status", asked], rows)).stdout),
        (await drain(record.client, { since: "0_", status }).next()).value.changes,
        (await listOverMcp({ status }, record)).structuredContent.changes,
      ];
      for (const result of results) assert.deepEqual(result, asked === expected ? rows : []);
    }
  }
});

// Windows does not take its zone from TZ.
Deno.test("a due day is overdue once it has ended in local time, and a due time at once", {
  ignore: isWindows,
}, async () => {
  // Whatever the hour, the date in one of these zones is not UTC's.
  for (const timeZone of ["Etc/GMT+12", "Etc/GMT-14"]) {
    const dayOf = (ms) => new Date(ms).toLocaleDateString("sv", { timeZone });
    const [today, yesterday] = [dayOf(Date.now()), dayOf(Date.now() - DAY_MS)];
    const soon = [
      today,
      `${today}T00:00:00.000Z`,
      `${today} 00:00:00+00`,
      new Date(Date.now() + 600_001).toJSON(),
    ];
    const late = [yesterday, `${yesterday}T00:00:00Z`, new Date(Date.now() - 1).toJSON()];
    using folder = folderWith({ log: logOf([...soon, ...late].map((due_at, n) => at(n, n, { due_at }))) });
    const options = { program: FROM_SOURCE_WITH_FILES, cwd: folder.path, env: { TZ: timeZone } };
    const { stdout } = exits(await run(["list", "--log", "log", "--overdue", "--json"], options), 0);
    if (dayOf(Date.now()) === today) {
      assert.deepEqual(jsonLines(stdout).map((row) => row.due_at).reverse(), late);
    }
  }
});

Deno.test("JSON and CSV give a log's age on stderr, if it is over a week old or nothing matches", async () => {
  const cases = [[180, ["--after", "7d"], true], [8, [], true], [2, ["--after", "1d"], true], [6, [], false]];
  for (const [days, flags, hasNote] of cases) {
    const change = at(0, Date.now() - days * DAY_MS);
    const age = `newest change is from ${change.changed_at.slice(0, 10)}`;
    using folder = folderWith({ log: logOf([change]) });
    for (const format of ["json", "csv", "text", "markdown"]) {
      const { stdout, stderr } = await folder.run(["list", "--log=log", `--format=${format}`, ...flags], {
        record: {},
      });
      const isData = format === "json" || format === "csv";
      assert.deepEqual([stdout.includes(age), stderr.includes(age)], [!isData, isData && hasNote]);
    }
  }
});

Deno.test("text and Markdown spell out the period of --after, so that 3m is not taken for three months", async () => {
  const rows = [{ ...FEED[0], changed_at: new Date().toJSON() }];
  const periods = { "3m": "3 minutes", "90m": "90 minutes", "24h": "24 hours", "2w": "14 days" };
  for (const format of ["text", "markdown"]) {
    for (const [after, period] of Object.entries(periods)) {
      const { stdout } = await listed(["--after", after, "--format", format], rows);
      assert.match(stdout.replaceAll(/\s+/g, " "), RegExp(`This covers the last ${period}, from \\d{4}-`));
    }
    assert.doesNotMatch((await listed(["--format", format], rows)).stdout, /covers/);
  }
});

Deno.test("the period that a list claims is never longer than the one that it covers", async () => {
  const claimOf = ({ stdout }) => stdout.replaceAll(/\s+/g, " ").match(/This covers (.*?)\. /)?.[1];
  const rows = [at(0, Date.now() - 1000)];
  for (
    const [after, period] of [["60h", "60 hours"], ["71h", "71 hours"], ["230h", "9 days"], [
      "170m",
      "170 minutes",
    ], [
      "50h",
      "2 days",
    ]]
  ) {
    assert.match(claimOf(await listed(["--after", after], rows)), RegExp(`^the last ${period},`));
  }
  assert.match(claimOf(await listed(["--after", "2026-03-04T09:30:45Z"], rows)), /from 2026-03-04 09:31$/);
});

Deno.test("a log's list says which period was asked for, and never that it covers it", async () => {
  const ago = (...days) => days.map((days) => at(days, Date.now() - days * DAY_MS));
  const later = logOf(ago(5, 1), { from: "7_", to: "9_" });
  const logs = [
    [logOf(ago(5, 1)), /^$/],
    [logOf([]), /No decision matches/],
    [later, /does not start at the beginning/],
    [logOf(ago(40, 20)) + later, /joins logs that do not meet/],
  ];
  for (const [log, warning] of logs) {
    using folder = folderWith({ log });
    for (const format of ["text", "markdown"]) {
      const args = ["list", "--log=log", "--after=30d", `--format=${format}`];
      const { stdout, stderr } = exits(await folder.run(args, { record: {} }), 0);
      assert.match((stdout + stderr).replaceAll(/\s+/g, " "), /You asked for the last 30 days, from \d{4}-/);
      assert.doesNotMatch(stdout + stderr, /covers/);
      assert.match(stderr, warning);
    }
  }
});

Deno.test("a letter that Unicode does not decompose matches its plain spelling, both ways round", async () => {
  const spellings = [
    ["Søren Ǿ", "soren o"],
    ["Łukasz", "LUKASZ"],
    ["Sæunn", "saeunn"],
    ["Guðrún Đặng", "gudrun dang"],
    ["Ħili", "hili"],
    ["Cœur", "coeur"],
    ["Þóra", "thora"],
  ];
  for (const side of [0, 1]) {
    const rows = spellings.map((pair, n) => changeOf(n, { answer: pair[side], owner: { name: pair[side] } }));
    for (const [n, pair] of spellings.entries()) {
      for (const filter of ["owner", "search"]) {
        assert.deepEqual(await list(feedOf(rows).client, { [filter]: pair[1 - side] }), [rows[n]]);
      }
    }
  }
});
