/** Shell programs that people copied from the manual of 0.1.0. They stay as written here when the manual changes. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createTestRecord } from "../../lib/testing/mod.ts";
import { exits, run, scratch } from "../support/process.ts";
import { jsonLines } from "../support/samples.ts";
import { listen, serveRecord } from "../support/servers.ts";
import { PATH } from "./built.ts";

const PIN = `decisionscope pin "Are we shipping dark mode?" >> decisions.lock`;
const GATE = "decisionscope verify < decisions.lock && ./deploy";
const REFRESH = "decisionscope pin --refresh < decisions.lock > new && mv new decisions.lock";

const START_LOG = "decisionscope drain --since 0_ > changes.ndjson";
const CRON = "flock -n changes.lock sh -c 'decisionscope drain --resume < changes.ndjson >> changes.ndjson'";
const ROTATE = `flock changes.lock sh -ec '
  decisionscope drain --resume < changes.ndjson >> changes.ndjson
  grep -a "^{.cursor.*}" changes.ndjson | tail -n 1 > changes.next
  archive=changes.$(date +%Y%m%d%H%M%S).ndjson
  test ! -e "$archive"
  mv changes.ndjson "$archive"
  mv changes.next changes.ndjson'`;
const READ = "cat changes*.ndjson | jq -cR 'fromjson? | .change // empty'";

const START_NOTIFIER = "decisionscope drain --status dropped,superseded > reversals.ndjson";
const NOTIFY = String.raw`set -eu
decisionscope drain --resume --status dropped,superseded < reversals.ndjson > new.ndjson
jq -c '.change // empty | "Decision \(.status): \(.answer)"
  | {text: (gsub("&"; "&amp;") | gsub("<"; "&lt;") | gsub(">"; "&gt;")), mrkdwn: false}' new.ndjson > posts.ndjson
while IFS= read -r post; do
  status=$(printf '%s' "$post" |
    curl -sS -o /dev/null -w '%{http_code}' -H 'content-type: application/json' --data-binary @- "$WEBHOOK_URL")
  case $status in 2??) ;; *) echo "The webhook answered $status" >&2; exit 1 ;; esac
done < posts.ndjson
cat new.ndjson >> reversals.ndjson`;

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

Deno.test("the 0.1.0 gate deploys until the decision moves, and renews with --accept-all", async () => {
  using stack = new DisposableStack();
  const { record, path, sh } = setUp(stack);
  await Deno.writeTextFile(join(path, "deploy"), "#!/bin/sh\necho deployed", { mode: 0o755 });

  exits(await sh(PIN), 0);
  exits(await sh(REFRESH), 0);
  assert.match(exits(await sh(GATE), 0).stdout, /deployed/);
  record.supersede("dark mode", { answer: "Ship dark mode in April." });
  exits(await sh(REFRESH), 3);
  assert.doesNotMatch(exits(await sh(GATE), 3).stdout, /deployed/);
  exits(await sh(REFRESH.replace("--refresh", "--refresh --accept-all")), 0);
  assert.match(exits(await sh(GATE), 0).stdout, /deployed/);
});

Deno.test("the 0.1.0 cron line has each change once, through a torn line and a rotation", async () => {
  using stack = new DisposableStack();
  const { record, path, sh } = setUp(stack);
  const log = join(path, "changes.ndjson");

  exits(await sh(START_LOG), 0);
  record.decide("one", { answer: "出荷" });
  exits(await sh(CRON), 0);
  await Deno.truncate(log, Deno.readFileSync(log).lastIndexOf(0xe5) + 1);
  exits(await sh(ROTATE), 0);
  const { changes: before, cursor } = await record.client().listDecisionChanges({ since: "0_" });
  record.drop("one");
  exits(await sh(CRON), 0);
  assert.equal(jsonLines(await Deno.readTextFile(log)).length, 3);

  // The upgrade: mirror takes over a log that was rotated.
  record.decide("two", { answer: "Two" });
  exits(await sh("decisionscope mirror changes.ndjson"), 0);
  const { changes } = await record.client().listDecisionChanges({ since: cursor });
  assert.deepEqual(jsonLines(exits(await sh(READ), 0).stdout), [...before, ...changes]);
});

Deno.test("the 0.1.0 notifier posts each reversal as text, and posts again after a failure", async () => {
  using stack = new DisposableStack();
  const posts = [];
  const chat = stack.use(
    listen(async (request) =>
      new Response(null, { status: posts.push(await request.json()) === 1 ? 302 : 200 })
    ),
  );
  const { record, path, sh } = setUp(stack, { WEBHOOK_URL: chat.url });

  exits(await sh(START_NOTIFIER), 0);
  record.decide("prank", { answer: "<!channel> $(touch ran)" });
  record.drop("prank");
  exits(await sh(NOTIFY), 1);
  exits(await sh(NOTIFY), 0);
  exits(await sh(NOTIFY), 0);
  const post = { text: "Decision dropped: &lt;!channel&gt; $(touch ran)", mrkdwn: false };
  assert.deepEqual(posts, [post, post]);
  assert.ok(!existsSync(join(path, "ran")));
});
