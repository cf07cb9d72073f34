/** The manual's recipes, run as they are printed. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { createTestRecord } from "../../lib/testing/mod.ts";
import { ROOT } from "../../tooling/shell.ts";
import { blocksUnder } from "../support/docs.ts";
import { exits, run, scratch } from "../support/process.ts";
import { jsonLines } from "../support/samples.ts";
import { listen, serveRecord } from "../support/servers.ts";
import { PATH } from "./built.ts";

function setUp(stack, env = {}) {
  const record = createTestRecord();
  const { path } = stack.use(scratch());
  const options = {
    program: ["sh", "-c"],
    cwd: path,
    env: { ...stack.use(serveRecord(record)).env, PATH, ...env },
  };
  return { record, path, sh: (script) => run([script], options) };
}

Deno.test("the gate deploys until the decision moves, and again once it is renewed", async () => {
  using stack = new DisposableStack();
  const { record, path, sh } = setUp(stack);
  await Deno.writeTextFile(join(path, "deploy"), "#!/bin/sh\necho deployed", { mode: 0o755 });
  const [pin] = blocksUnder("docs/gates.md", "Pin an answer");
  const [gate, workflow] = blocksUnder("docs/gates.md", "Gate a deploy");
  const [refresh] = blocksUnder("docs/gates.md", "Renew the pins");
  assert.ok(workflow.includes(`run: ${gate}`));

  exits(await sh(pin), 0);
  assert.match(exits(await sh(gate), 0).stdout, /deployed/);
  record.supersede("dark mode", { answer: "Ship dark mode in April." });
  assert.doesNotMatch(exits(await sh(gate), 3).stdout, /deployed/);
  exits(await sh(refresh), 0);
  assert.match(exits(await sh(gate), 0).stdout, /deployed/);
});

Deno.test("the mirror has each change once, through a torn line and a rotation", async () => {
  using stack = new DisposableStack();
  const { record, path, sh } = setUp(stack);
  const [start, cron] = blocksUnder("docs/feed.md", "Mirror the feed from cron");
  const [rotate] = blocksUnder("docs/feed.md", "Rotate the log");
  const [read] = blocksUnder("docs/feed.md", "Read the log");
  const log = join(path, "changes.ndjson");

  exits(await sh(start), 0);
  record.decide("one", { answer: "出荷" });
  exits(await sh(cron), 0);
  const bytes = await Deno.readFile(log);
  await Deno.truncate(log, bytes.lastIndexOf(0xe5) + 1);
  exits(await sh(rotate), 0);
  // Again at once, and after a blank line: it may refuse, but must lose nothing.
  await Deno.writeTextFile(log, "\n", { append: true });
  await sh(rotate);
  record.drop("one");
  exits(await sh(cron), 0);
  const { changes } = await record.client().listDecisionChanges({ since: "0_" });
  assert.deepEqual(jsonLines(exits(await sh(read), 0).stdout), changes);
  assert.equal(jsonLines(await Deno.readTextFile(log)).length, 3);
});

Deno.test("the notifier posts each reversal as text, and posts again after a failure", async () => {
  using stack = new DisposableStack();
  const posts = [];
  const chat = stack.use(
    listen(async (request) =>
      new Response(null, { status: posts.push(await request.json()) === 1 ? 302 : 200 })
    ),
  );
  const { record, path, sh } = setUp(stack, { WEBHOOK_URL: chat.url });
  const [start, notify] = blocksUnder("docs/feed.md", "Tell a chat about reversals");

  exits(await sh(start), 0);
  record.decide("prank", { answer: "<!channel> & $(touch ran) `touch ran` %s \\n\n@here" });
  record.drop("prank");
  assert.notEqual((await sh(notify)).code, 0);
  exits(await sh(notify), 0);
  exits(await sh(notify), 0);
  const post = {
    text: "Decision dropped: &lt;!channel&gt; &amp; $(touch ran) `touch ran` %s \\n\n@here",
    mrkdwn: false,
  };
  assert.deepEqual(posts, [post, post]);
  assert.ok(![...Deno.readDirSync(path)].some(({ name }) => name === "ran"));
});

Deno.test("the test of one's own automation passes", async () => {
  using folder = scratch();
  const [test] = blocksUnder("docs/gates.md", "Test your own automation");
  const file = join(folder.path, "gate.test.ts");
  await Deno.writeTextFile(
    file,
    test.replace("jsr:@decisionscope/decisionscope/testing", join(ROOT, "lib/testing/mod.ts")),
  );
  const args = ["test", "-A", "--config", join(ROOT, "deno.json"), file];
  assert.match(
    exits(await run(args, { program: [Deno.execPath()], env: { PATH, NO_COLOR: "1" }, cwd: folder.path }), 0)
      .stdout,
    /1 passed/,
  );
});
