/** The recipes in docs/feed.md, run as they are printed. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createTestRecord } from "../../lib/testing/mod.ts";
import { blocksUnder } from "../support/docs.ts";
import { changesIn } from "../support/feeds.ts";
import { exits, fails, run, scratch, spawn, textOf, until } from "../support/process.ts";
import { jsonLines } from "../support/samples.ts";
import { listen, serveRecord } from "../support/servers.ts";
import { EXECUTABLE, PATH } from "./built.ts";

const DAY_MS = 86_400_000;
const blocks = (heading) => blocksUnder("docs/feed.md", heading);

/** An empty record with a clock that the test sets, and a shell in a folder that is also on its PATH. */
function setUp(stack, env = {}) {
  const clock = { daysAgo: 0 };
  const record = createTestRecord({ samples: false, now: () => Date.now() - clock.daysAgo * DAY_MS });
  const server = stack.use(serveRecord(record));
  const { path } = stack.use(scratch());
  const options = {
    program: ["sh", "-c"],
    cwd: path,
    env: { ...server.env, PATH: `${path}:${PATH}`, ...env },
  };
  return {
    record,
    clock,
    server,
    path,
    sh: (script) => run([script], options),
    read: (name) => Deno.readTextFileSync(join(path, name)),
    feed: async () => (await record.client().listDecisionChanges({ since: "0_", limit: 200 })).changes,
  };
}

/** Fills a home folder as the manual says, and returns a shell with only what cron sets. */
function bareShell({ path, server }) {
  const [settings] = blocks("From cron");
  const filled = settings.replace("<your token>", server.token).replace(
    "<your record's address>",
    server.url,
  );
  assert.ok(filled.includes(`export RITHMO_MCP_URL="${server.url}"`), "it would call the hosted service");
  Deno.mkdirSync(join(path, "decisions"));
  Deno.writeTextFileSync(join(path, "decisions/settings.sh"), filled);
  Deno.mkdirSync(join(path, ".local/bin"), { recursive: true });
  Deno.symlinkSync(EXECUTABLE, join(path, ".local/bin/decisionscope"));
  return [
    "env",
    "-i",
    `HOME=${path}`,
    "LOGNAME=user",
    "SHELL=/bin/sh",
    "PATH=/usr/bin:/bin",
    "/bin/sh",
    "-c",
  ];
}

/** A webhook that answers with `status`. */
function webhook(stack) {
  const chat = { posts: [], status: 200 };
  const { url } = stack.use(listen(async (request) => {
    chat.posts.push((await request.json()).text);
    return new Response(null, { status: chat.status });
  }));
  return Object.assign(chat, { env: { WEBHOOK_URL: url } });
}

function reverse(record, topic, fields = {}) {
  record.decide(topic, { answer: topic, ...fields });
  record.drop(topic);
}

Deno.test("the one-line examples answer a lead's questions, pipe, mirror and show a history", async () => {
  using stack = new DisposableStack();
  const { record, clock, sh } = setUp(stack);
  const source = { state: "resolved", system: "github", ref: "acme/mono#7", url: "https://github.example/7" };
  clock.daysAgo = 30;
  record.decide("late", { answer: "Late.", owner: "Priya", dueAt: "2026-01-05T00:00:00Z" });
  reverse(record, "Elsewhere.");
  clock.daysAgo = 3;
  reverse(record, "Mono.", { owner: "Tomás", source });
  clock.daysAgo = 0;
  record.decide("dark mode", { answer: "Ship dark mode.", owner: "Kenji" });
  const printed = async (script) => exits(await sh(script), 0).stdout;

  const answers = [];
  for (const question of blocks("What changed this week?")[0].trim().split("\n")) {
    answers.push((await printed(question)).match(/(Late|Elsewhere|Mono|dark mode)\./g));
  }
  assert.deepEqual(answers, [["dark mode.", "Mono."], ["Mono."], ["Late."], ["Mono."]]);
  assert.equal(await printed(blocks("Pipes")[0]), "open: Ship dark mode.\n");

  await printed(blocks("Keep a mirror")[0]);
  record.drop("dark mode");
  assert.match(await printed(blocks("Keep a mirror")[0]), /^Ship dark mode\.\n.*open[^]*DROPPED/);
});

Deno.test("after an expired cursor, the old log is kept and a new one starts", async () => {
  using stack = new DisposableStack();
  const { record, path, sh, read, feed } = setUp(stack);
  record.decide("one", { answer: "One" });
  const expired = `{"cursor":"expired","org_id":"org_demo"}\n`;
  await Deno.writeTextFile(join(path, "changes.ndjson"), expired);

  fails(await sh("decisionscope mirror changes.ndjson"), 1, /expired[^]*decisionscope mirror NEW_FILE/);
  exits(await sh(blocks("Start a new log")[0]), 0);
  assert.deepEqual(changesIn(read("changes.ndjson")), await feed());
  assert.equal((await sh("cat changes.*.ndjson")).stdout, expired);
});

Deno.test("the cron line keeps each change once, through a torn line and a failure, and is quiet", async () => {
  using stack = new DisposableStack();
  const { record, path, server, read, feed } = setUp(stack);
  const program = bareShell({ path, server });
  // Cron would turn a % into a newline.
  const [, command] = blocks("From cron")[1].match(/^(?:[\d*/,-]+ ){5}([^%\n]+)\n$/);
  const cron = () => run([command], { program, cwd: path });
  const log = "decisions/changes.ndjson";

  record.decide("one", { answer: "出荷" });
  assert.match(exits(await cron(), 0).stderr, /Starting a new log/);
  await Deno.truncate(join(path, log), Deno.readFileSync(join(path, log)).lastIndexOf(0xe5) + 1);
  record.drop("one");
  record.injectFault({ status: 401 });
  fails(await cron(), 1, /401/);
  assert.deepEqual(await cron(), { code: 0, stdout: "", stderr: "" });
  assert.deepEqual(await cron(), { code: 0, stdout: "", stderr: "" });
  assert.deepEqual(jsonLines(read(log)).flatMap((line) => line.change ?? []), await feed());
});

Deno.test("the service's command mirrors, and SIGTERM ends it with the status that the unit expects", async () => {
  using stack = new DisposableStack();
  const { record, path, server, read, feed } = setUp(stack);
  const [unit] = blocks("As a service");
  const [, command] = unit.match(/^ExecStart=\/bin\/sh -c '(.*)'$/m);
  const cwd = unit.match(/^WorkingDirectory=(.*)$/m)[1].replace("%h", path);
  const log = "decisions/changes.ndjson";
  record.decide("one", { answer: "One" });

  await using service = spawn([command], { program: bareShell({ path, server }), cwd });
  const ended = Promise.all([service.status, textOf(service.stdout), textOf(service.stderr)]);
  await service.stdin.close();
  await until(() => existsSync(join(path, log)) && changesIn(read(log)).length > 0);
  service.kill("SIGTERM");
  const [{ code }] = await ended;
  assert.match(unit, new RegExp(`^SuccessExitStatus=${code}$`, "m"));
  assert.deepEqual(changesIn(read(log)), await feed());
});

Deno.test("the digest has the week's decisions, and a failure sends nothing", async () => {
  using stack = new DisposableStack();
  const { record, clock, path, sh, read } = setUp(stack, { DIGEST_TO: "team@example.test", LC_ALL: "C" });
  await Deno.writeTextFile(join(path, "mail"), `#!/bin/sh\n{ echo "$3 $(locale charmap)"; cat; } > sent`, {
    mode: 0o755,
  });
  const [digest] = blocks("Send a weekly digest");

  clock.daysAgo = 30;
  record.decide("old", { answer: "Last month" });
  assert.equal(exits(await sh(digest), 0).stderr, "");
  assert.match(read("sent"), /^team@example.test UTF-8\n# Reversals\n\n0 decisions/);

  clock.daysAgo = 2;
  reverse(record, "Build a tablet layout", { owner: "Tomás" });
  clock.daysAgo = 1;
  record.decide("newer", { answer: "Yesterday" });
  exits(await sh(digest), 0);
  assert.match(
    read("sent"),
    /1 decision, 1 reversal[^]*dropped.*Build a tablet layout.*Tomás[^]*# Everything\n\n2 decisions[^]*Yesterday/,
  );

  await Deno.remove(join(path, "sent"));
  record.injectFault({ status: 401 });
  fails(await sh(digest), 1, /401/);
  assert.ok(!existsSync(join(path, "sent")));
});

Deno.test("SQLite gets a row per decision on every run, and a failure keeps the table", async () => {
  using stack = new DisposableStack();
  const { record, path, sh } = setUp(stack);
  const [load] = blocks("Load SQLite");
  const query = "sqlite3 -json decisions.db 'SELECT decision_id, status, answer FROM decisions'";
  const rows = async () => JSON.parse(exits(await sh(query), 0).stdout);
  const answer = `出荷, "soon";\nnot later`;
  const price = { decision_id: record.decide("price", { answer: "-5%" }), status: "open", answer: "'-5%" };
  const ship = { decision_id: record.decide("ship", { answer }), status: "open", answer };

  exits(await sh(load), 0);
  assert.deepEqual(await rows(), [ship, price]);
  const overdue = `sqlite3 decisions.db "SELECT count(*) FROM decisions WHERE due_at < date()"`;
  assert.equal(exits(await sh(overdue), 0).stdout, "0\n");
  record.drop("ship");
  exits(await sh(load), 0);
  const loaded = [{ ...ship, status: "dropped" }, price];
  assert.deepEqual(await rows(), loaded);

  record.injectFault({ status: 401 });
  fails(await sh(load), 1, /401/);
  assert.deepEqual(await rows(), loaded);

  // This time it is the import that fails, after the table was dropped.
  await Deno.remove(join(path, "decisions.csv"));
  await Deno.symlink("/dev/null", join(path, "decisions.csv"));
  fails(await sh(load), 1, /empty file/);
  assert.deepEqual(await rows(), loaded);
});

Deno.test("a team is told about its own pins and about errors, with no mention and no renewal command", async () => {
  using stack = new DisposableStack();
  const chat = webhook(stack);
  const { record, path, sh } = setUp(stack, chat.env);
  const [notify] = blocks("Tell a team about its pins");
  async function posted() {
    exits(await sh(notify), 0);
    return chat.posts.splice(0).join("");
  }

  exits(await sh("git init"), 0);
  assert.match(await posted(), /^The pins were not checked.*no pin file/);
  for (const topic of ["billing", "search", "logo"]) {
    record.decide(topic, { answer: "Go." });
    exits(
      await sh(
        `mkdir -p services/${topic} && decisionscope pin ${topic} --file services/${topic}/decisions.lock`,
      ),
      0,
    );
  }
  reverse(record, "another team's plan");
  assert.equal(await posted(), "");

  record.supersede("billing", {
    answer: "出荷🚀 <!channel> & $(touch ran)\n@here",
    conditions: "Ask <@U1>.",
  });
  record.drop("search");
  const post = await posted();
  assert.match(
    post,
    /^changed: billing \(services\/billing\/decisions.lock:1\)\n.*出荷🚀 &lt;!channel&gt; &amp; .*Ask.*\n\nhold: search.*\n.*abandoned/,
  );
  assert.doesNotMatch(post, /logo|plan|--expect|<|@\w/);
  assert.ok(!existsSync(join(path, "ran")));

  record.injectFault({ status: 401 }, { times: Infinity });
  assert.match(await posted(), /^error: billing.*\n.*401/);
  for (chat.status of [302, 429]) fails(await sh(notify), 1, /The post failed/);
});
