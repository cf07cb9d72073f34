import assert from "node:assert/strict";
import { mock } from "node:test";
import { shellQuote } from "../lib/cli/render/shell_quote.ts";
import { digestOf } from "../lib/pins/pin.ts";
import { parsePins } from "../mod.ts";
import { runInProcess } from "../scripts/in_process.ts";
import { FROM_SOURCE, FROM_SOURCE_WITH_FILES } from "../scripts/shell.ts";
import { folderWith, isWindows, utf16 } from "./support/folder.ts";
import { AT_A_TERMINAL, pin2Of as pinOf, recordWith, replacing, serverWith } from "./support/pins.ts";
import { bash, exits, fails, run } from "./support/process.ts";
import { found, jsonLines, toLines } from "./support/samples.ts";
import { answer, never, status } from "./support/scripted.ts";

const line = (question, text) => JSON.stringify(pinOf(question, text));
const unixOnly = { ignore: isWindows };

Deno.test("verify names the file and line of each pin, asks a shared question once, and leaves stdin unread", async () => {
  using folder = folderWith({
    a: toLines([pinOf("q")]),
    "決 b": `# gate\n${toLines([pinOf("q"), pinOf("r", "Old.")])}`,
  });
  const scene = { record: recordWith(), stdin: "not a pin" };
  const rows = jsonLines(exits(await folder.run(["verify", "a", "決 b", "--json"], scene), 3).stdout);
  assert.deepEqual(rows.map(({ file, line, state }) => `${file}:${line} ${state}`), [
    "a:1 stands",
    "決 b:2 stands",
    "決 b:3 changed",
  ]);
  assert.equal(scene.record.seen.length, 3);
  exits(await folder.run(["verify", "a"], scene), 0);
});

Deno.test("a bad file is named with its cause before any request, and is left as it was", async () => {
  const good = toLines([pinOf("q")]);
  const contents = [
    [utf16(`\ufeff${good}`), /bad:1.*UTF-16/],
    [(good + good).replaceAll("\n", "\r"), /bad:1.*carriage return/],
    [
      `${good}# note{"answer":"a","conditions":null,"pin":1,"query":{"question":"r"}}`,
      /bad:2.*same line as this comment/,
    ],
    [`${good}#\r{ "query": {"question":"r"}}`, /bad:2.*carriage return/],
    [`#\r${good}`, /bad:1.*carriage return/],
    [`${good}<<<<<<< HEAD\n`, /bad:2.*merge-conflict/],
    [`${good}oops`, /bad:2.*Expected a pin/],
  ];
  const record = recordWith();
  const commands = (
    name,
  ) => [["verify", "good", name], ["pin", "--refresh", "--accept-all", "--file", name], [
    "pin",
    "q",
    "--file",
    name,
  ]];
  using folder = folderWith({ good, empty: "# none\n" });
  for (const [content, says] of contents) {
    folder.write("bad", content);
    const before = folder.bytes("bad");
    for (const args of commands("bad")) fails(await folder.run(args, { record }), 2, says);
    assert.deepEqual(folder.bytes("bad"), before);
  }
  Deno.mkdirSync(folder.at("sub"));
  fails(await folder.run(["pin", "q", "--file", "sub"], { record }), 2, /sub: it is a folder/);
  for (const args of commands("gone").slice(0, 2)) {
    fails(await folder.run(args, { record }), 2, /gone: it does not exist/);
  }
  for (const args of commands("empty").slice(0, 2)) {
    fails(await folder.run(args, { record }), 2, /empty has no pin/);
  }
  Deno.chmodSync(folder.at("good"), 0o444);
  fails(await folder.run(commands("good")[2], { record }), 1, /good.*read-only/);
  Deno.chmodSync(folder.at("good"), 0o644);
  assert.equal(record.seen.length, 0);
  fails(
    await folder.run(["pin", "q", "--file", "no/new"], { record }),
    2,
    /no\/new: its folder does not exist/,
  );
  assert.deepEqual(folder.names(), ["bad", "empty", "good", "sub"]);
});

Deno.test("a hold, a failure or an unexpected answer creates no file", async () => {
  using folder = folderWith();
  const record = recordWith({ blocked: { status: "blocked" }, down: () => status(503) });
  for (const [args, code] of [[["blocked"], 3], [["down"], 1], [["q", "--expect", "0123456789ab"], 3]]) {
    fails(await folder.run(["pin", ...args, "--file", "d"], { record }), code, /\S/);
  }
  assert.deepEqual(folder.names(), []);
});

Deno.test("pinning again replaces in place, merges duplicates, and keeps how the file was saved", async () => {
  const other = JSON.stringify({ ...pinOf("q"), query: { question: "q", owner: "A" }, answer: "Other." });
  using folder = folderWith({
    d: `\ufeff ${line("q", "One $& two.")}\r\n${line("q", "Two.")}\r\n# note\r\n${other}`,
  });
  const record = recordWith({ q: { answer: "New $'." } });
  const scene = { record, terminals: AT_A_TERMINAL, replies: ["y"] };
  const { stderr } = exits(await folder.run(["pin", "q", "--file", "d"], scene), 0);
  assert.match(stderr, /\nRenewed[^]*One \$& two[^]*New[^]*Two\.[^]*2 pins of this question became one/);
  assert.equal(folder.read("d"), `\ufeff ${line("q", "New $'.")}\r\n# note\r\n${other}`);
  assert.match(exits(await folder.run(["pin", "q", "--file", "d"], { record }), 0).stderr, /^Already pinned/);
});

Deno.test(
  "a file keeps its mode, and a link stays a link, even one to a file that is not there yet",
  unixOnly,
  async () => {
    using folder = folderWith({ real: toLines([pinOf("a")]) });
    using server = serverWith();
    Deno.chmodSync(folder.at("real"), 0o640);
    Deno.mkdirSync(folder.at("sub"));
    Deno.symlinkSync("sub", folder.at("current"));
    Deno.symlinkSync("../real", folder.at("sub/link"));
    Deno.symlinkSync("../later", folder.at("sub/dangling"));
    for (const name of ["sub/link", "sub/dangling", "current/new"]) {
      const options = { program: FROM_SOURCE_WITH_FILES, cwd: folder.path, env: server.env };
      exits(await run(["pin", "b", "--file", name], options), 0);
      exits(await run(["verify", name], options), 0);
      assert.equal(Deno.lstatSync(folder.at(name)).isSymlink, name !== "current/new");
    }
    assert.deepEqual([folder.read("real"), folder.read("later")], [
      `${toLines([pinOf("a")])}\n${toLines([pinOf("b")])}`,
      toLines([pinOf("b")]),
    ]);
    assert.equal(Deno.statSync(folder.at("real")).mode & 0o777, 0o640);

    Deno.symlinkSync("later", folder.at("real.decisionscope-tmp"));
    fails(
      await folder.run(["pin", "c", "--file", "real"], { record: recordWith() }),
      2,
      /tmp exists, and is not a regular file/,
    );
  },
);

Deno.test("a temporary file from a killed run leaves no trace", async () => {
  using folder = folderWith({ "d.decisionscope-tmp": "x".repeat(500) });
  exits(await folder.run(["pin", "q", "--file", "d"], { record: recordWith() }), 0);
  assert.deepEqual([folder.names(), folder.read("d")], [["d"], toLines([pinOf("q")])]);
});

Deno.test("many pins at once lose none", async () => {
  using folder = folderWith();
  const questions = Array.from({ length: 12 }, (_, n) => `q${n}`).sort();
  const runs = await Promise.all(
    questions.map((question) => folder.run(["pin", question, "--file", "d"], { record: recordWith() })),
  );
  for (const printed of runs) exits(printed, 0);
  assert.deepEqual([parsePins(folder.read("d")).map(({ query }) => query.question).sort(), folder.names()], [
    questions,
    ["d"],
  ]);
});

Deno.test("a missing file permission gets the flag to add", async () => {
  using folder = folderWith({ d: toLines([pinOf("q")]) });
  const options = { program: FROM_SOURCE, cwd: folder.path };
  fails(await run(["--demo", "verify", "d"], options), 1, /Add --allow-read=\. to/);
  if (!isWindows) fails(await run(["--demo", "verify", "/dev/stdin"], options), 2, /verify reads stdin/);
  for (const args of [["pin", "dark mode", "--file", "d"], ["mirror", "log"]]) {
    fails(await run(["--demo", ...args], options), 1, /Add --allow-read=\. --allow-write=\. to/);
  }
});

Deno.test(
  "the next step runs in a shell as it is, and renews that pin alone, to the answer shown",
  unixOnly,
  async () => {
    const query = {
      question: `-it's "$(touch ran)" \`x\` 100%!\n##[a] \u202e出荷`,
      owner: "-O'Neil",
      area: "a b",
    };
    const pins = (text) => toLines([{ ...pinOf("", text), query }, pinOf("other", "Old.")]);
    using folder = folderWith({ "my $file": pins("Old.") });
    const results = {};
    using server = serverWith(results);
    const options = { program: FROM_SOURCE_WITH_FILES, cwd: folder.path, env: server.env };
    const { stdout } = exits(await run(["verify", "my $file"], options), 3);
    const [, step] = stdout.match(/^ {2}decisionscope (pin .*)$/m);
    const renew = () => bash(`sh -c ${shellQuote(`"$@" ${step}`)} sh "$@"`, options);

    results[query.question] = { conditions: "Only after review." };
    fails(await renew(), 3, /not the expected answer.*Only after review/);
    delete results[query.question];
    exits(await renew(), 0);
    assert.deepEqual([parsePins(folder.read("my $file")), folder.names()], [parsePins(pins(found.answer)), [
      "my $file",
    ]]);
  },
);

Deno.test("each next step fits its case, and none accepts everything", async () => {
  const pins = [
    pinOf("dropped"),
    pinOf("blocked"),
    pinOf("twice"),
    pinOf("twice", "Old."),
    pinOf("newline\n", "Old."),
  ];
  using folder = folderWith({ d: toLines(pins) });
  const record = recordWith({ dropped: { status: "dropped" }, blocked: { status: "blocked" } });
  const { stdout, stderr } = exits(await folder.run(["verify", "d", "--allow-http"], { record }), 3);
  assert.match(
    stdout,
    /waiting will not help[^]*unblocked[^]*different answer at d:3[^]*pin twice --file d --expect \w{12} --allow-http\n/,
  );
  assert.match(stdout, /pin --refresh d /);
  assert.doesNotMatch(stdout, /accept-all/);
  assert.doesNotMatch(stderr, /decisionscope pin/);
});

Deno.test("a review accepts only on a yes, and the exit code is that of the pins that remain", async () => {
  const questions = ["a", "b", "c"];
  const reviews = [[["y", "y", "Yes"], "abc"], [["", "n", "y"], "c"], [["what", "y", "q", "y"], "a"], [
    ["y"],
    "a",
  ], [[], ""]];
  for (const [replies, accepted] of reviews) {
    const file = (renewed) =>
      toLines([
        ...questions.map((q) => pinOf(q, renewed.includes(q) ? found.answer : "Old.")),
        pinOf("same"),
      ]);
    using folder = folderWith({ d: file("") });
    const printed = await folder.run(["pin", "--refresh", "--file", "d"], {
      record: recordWith(),
      replies,
      terminals: AT_A_TERMINAL,
    });
    assert.match(
      exits(printed, accepted === "abc" ? 0 : 3).stderr,
      /Old[^]*Ship it in May[^]*Amara[^]*slack.example[^]*\(1\/3\) Accept\?[^]*1 pin still stands/,
    );
    assert.equal(folder.read("d"), file(accepted));
  }
});

Deno.test("away from a terminal, a yes on stdin accepts nothing", async () => {
  const pins = toLines([pinOf("a", "Old.")]);
  using folder = folderWith({ d: pins });
  for (const terminals of [[], ["stdin"], ["stderr"]]) {
    exits(
      await folder.run(["pin", "--refresh", "--file", "d"], {
        record: recordWith(),
        stdin: "y\n",
        replies: ["y"],
        terminals,
      }),
      3,
    );
  }
  assert.equal(folder.read("d"), pins);
});

Deno.test("a refresh keeps what another run saved meanwhile, and does not overwrite a pin that it edited", async () => {
  for (
    const [meanwhile, code, expected = meanwhile] of [
      [[pinOf("new"), pinOf("a", "Old.")], 0, [pinOf("new"), pinOf("a")]],
      [[pinOf("a")], 0, [pinOf("a")]],
      [[pinOf("a", "Old."), pinOf("b", "B.", { org_id: "org_other" })], 1],
      [[pinOf("a", "Edited.")], 1],
    ]
  ) {
    using folder = folderWith({ d: toLines([pinOf("a", "Old.")]) });
    const record = recordWith({
      a: (
        request,
      ) => (folder.write("d", toLines(meanwhile)), answer(request, { ...found, ...replacing("Old.") })),
    });
    exits(await folder.run(["pin", "--refresh", "--accept-all", "--file", "d"], { record }), code);
    assert.deepEqual([folder.read("d"), folder.names()], [toLines(expected), ["d"]]);
  }
});

Deno.test("--deadline ends a slow or rate-limited run as a failure", async () => {
  using folder = folderWith({ d: toLines([pinOf("fast"), pinOf("slow")]) });
  for (const slow of [never, () => status(429, { "retry-after": "100" })]) {
    const args = ["verify", "d", "--deadline", "0.5", "--json"];
    const printed = await runInProcess(args.with(1, folder.at("d")), { record: recordWith({ slow }) });
    assert.deepEqual(jsonLines(exits(printed, 1).stdout).map(({ state, error }) => error?.code ?? state), [
      "stands",
      "timeout",
    ]);
  }
});

Deno.test("stored pin files open whole, and a refresh changes only the lines of format 1", async () => {
  for (const [format, lines] of [[1, [2, 3, 7]], [2, [2, 3, 6, 7]]]) {
    const content = await Deno.readTextFile(new URL(`fixtures/pins_format_${format}.lock`, import.meta.url));
    using folder = folderWith({ d: content });
    const pins = parsePins(content);
    const record = recordWith(
      Object.fromEntries(
        pins.map(({ query, answer, conditions }) => [query.question, { answer, conditions }]),
      ),
    );
    const rows = jsonLines(exits(await folder.run(["verify", "d", "--json"], { record }), 0).stdout);
    assert.deepEqual(rows.map((row) => row.line), lines);
    exits(await folder.run(["pin", "new", "--file", "d"], { record }), 0);
    assert.equal(folder.read("d"), `${content}\n${toLines([pinOf("new")])}`);

    const { stderr } = exits(await folder.run(["pin", "--refresh", "d"], { record }), 0);
    assert.match(stderr, /Upgraded \d pins? to format 2, for organization "org_acme"/);
    const upgraded = content.replace(/^\{"pin":1,(.*)\}$/gm, `{"pin":2,$1,"org_id":"org_acme","id":null}`);
    assert.equal(folder.read("d"), `${upgraded}\n${toLines([pinOf("new")])}`);
  }
});

Deno.test("an edit that lands during a save is kept, and is checked like any other line", async () => {
  const [mine, theirs] = [pinOf("b"), pinOf("merged")];
  for (
    const [merged, code, expected] of [
      [[pinOf("a"), theirs], 0, [[pinOf("a"), theirs], [mine]]],
      // As long as what was read, so that only its content shows the change.
      [[pinOf("c")], 0, [[pinOf("c")], [mine]]],
      [[pinOf("b", "Do not.")], 3, [[pinOf("b", "Do not.")]]],
      [[{ ...theirs, org_id: "org_other" }], 1, [[{ ...theirs, org_id: "org_other" }]]],
    ]
  ) {
    using folder = folderWith({ d: toLines([pinOf("a")]) });
    const sync = mock.method(Deno.FsFile.prototype, "sync");
    sync.mock.mockImplementationOnce(() => folder.write("d", toLines(merged)));
    const printed = await folder.run(["pin", "b", "--file", "d"], { record: recordWith() }).finally(() =>
      mock.restoreAll()
    );
    exits(printed, code);
    assert.deepEqual([folder.read("d"), folder.names()], [expected.map(toLines).join("\n"), ["d"]]);
  }
});

Deno.test("a save keeps the file's group where it cannot keep its owner", unixOnly, async () => {
  using folder = folderWith({ d: toLines([pinOf("a")]) });
  const chown = mock.method(
    Deno,
    "chown",
    (_, uid) => uid === null ? Promise.resolve() : Promise.reject(new Deno.errors.PermissionDenied()),
  );
  const printed = await folder.run(["pin", "b", "--file", "d"], { record: recordWith() }).finally(() =>
    mock.restoreAll()
  );
  exits(printed, 0);
  assert.deepEqual(chown.mock.calls.at(-1).arguments.slice(1), [null, Deno.statSync(folder.at("d")).gid]);
});

Deno.test(
  "a word with anything that a shell would expand is quoted so that it stays text",
  unixOnly,
  async () => {
    for (const text of ["a `echo b`", "a $HOME", "a \\ b", `a "b"`, "it's"]) {
      assert.equal((await bash(`printf %s ${shellQuote(text)}`)).stdout, text);
    }
  },
);

Deno.test("--expect takes the whole digest, in any letter case, and no part of it", async () => {
  const digest = await digestOf(pinOf("q"));
  for (const [given, code] of [[digest.toUpperCase(), 0], [digest.slice(0, -1), 3], [`${digest}0`, 3]]) {
    exits(await runInProcess(["pin", "q", "--expect", given], { record: recordWith() }), code);
  }
});

Deno.test("the new content is written whole, and is on the disk before it replaces the file", async () => {
  const before = toLines([pinOf("a")]);
  using folder = folderWith({ d: before });
  const { prototype } = Deno.FsFile;
  const { write } = prototype;
  const seenAtSync = [];
  mock.method(prototype, "write", function (bytes) {
    return write.call(this, bytes.subarray(0, 7));
  });
  mock.method(prototype, "sync", () => seenAtSync.push(folder.read("d")));
  try {
    exits(await folder.run(["pin", "b", "--file", "d"], { record: recordWith() }), 0);
  } finally {
    mock.restoreAll();
  }
  assert.deepEqual([seenAtSync, folder.read("d")], [[before], `${before}\n${toLines([pinOf("b")])}`]);
});

Deno.test("a pin that is added after another gets one blank line before it, and no other line moves", async () => {
  const [a, b, added] = ["a", "b", "new"].map((question) => JSON.stringify(pinOf(question)));
  const cases = [
    ["", `${added}\n`],
    ["# Pins\n", `# Pins\n${added}\n`],
    [a, `${a}\n\n${added}\n`],
    [`${a}\n${b}\n`, `${a}\n${b}\n\n${added}\n`],
    [`${a}\n\n`, `${a}\n\n${added}\n`],
    [`${a}\r\n${b}`, `${a}\r\n${b}\r\n\r\n${added}\r\n`],
    [`${a}\n${added}\n`, `${a}\n${added}\n`],
  ];
  for (const [before, after] of cases) {
    using folder = folderWith({ d: before });
    exits(await folder.run(["pin", "new", "--file", "d"], { record: recordWith() }), 0);
    assert.equal(folder.read("d"), after);
  }
});
