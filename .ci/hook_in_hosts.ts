/**
 * Runs the manual's hook in the real Claude Code, against a scripted model:
 *
 *     HOSTS_SCRIPT=$PWD/.ci/hook_in_hosts.ts ../shared/tools/hosts "$PWD/dist/decisionscope"
 */
import assert from "node:assert/strict";
import { type Options, startEndpoint } from "../../shared/acceptance/endpoint.ts";
import { group, main, toLines } from "../../shared/acceptance/harness.ts";
import { hosts, shownFor } from "../../shared/acceptance/hosts.ts";
import { found, pinOf } from "../../shared/acceptance/payloads.ts";
import { type Call, startModel } from "../../shared/acceptance/scripted_model.ts";
import { blocksUnder } from "../tests/support/docs.ts";
import { ON_LOOPBACK } from "../tooling/load/loopback.ts";

const [settings] = blocksUnder("docs/gates.md", "Stop a coding agent");
const standing = toLines([{ ...pinOf("found"), conditions: found.conditions }]);
const changed = toLines([pinOf("found", "An earlier answer.")]);
// Only the command's output has the number.
const COMMAND = { tool: "Bash", args: { command: "echo deployed-$((6 * 7)) && pwd" } };

/** A model that first runs `cd src`, and then behaves like `model`. */
function afterChangingDirectory(stack: DisposableStack, model: string): string {
  const first = stack.use(startModel({ tool: "Bash", args: { command: "cd src" } }));
  const stop = stack.adopt(new AbortController(), (stop) => stop.abort());
  const server = Deno.serve({ ...ON_LOOPBACK, signal: stop.signal }, async (request) => {
    const body = await request.json().catch(() => ({}));
    const turns = body.messages ?? [];
    const messages = turns.filter((turn: unknown) => !JSON.stringify(turn).includes('"cd1"'));
    const isFirst = messages.length === turns.length;
    const reply = await fetch(new URL(new URL(request.url).pathname, isFirst ? first.url : model), {
      method: "POST",
      body: JSON.stringify({ ...body, messages }),
    });
    if (!isFirst) return reply;
    // With ids of its own, the first turn stays apart from the next, and can be hidden from `model`.
    return new Response((await reply.text()).replace(/"id":"(m|t1)"/g, '"id":"cd1"'), reply);
  });
  return `http://127.0.0.1:${server.addr.port}`;
}

/** What the model is shown for `call`. Every tool is allowed, so only the manual's settings can stop it. */
async function shown(
  pins?: string,
  { call = COMMAND, intercept, changesDirectory }: Options & { call?: Call; changesDirectory?: boolean } = {},
): Promise<string> {
  using stack = new DisposableStack();
  const record = stack.use(startEndpoint({ intercept }));
  const host = {
    // It starts in the home folder, where the settings would count as the user's, not the project's.
    command: ["env", "-C", "project", "claude", "-p", "go", "--allowedTools", "Bash,Edit,Write"],
    setUp(model: string) {
      const { env } = hosts.claude.setUp(changesDirectory ? afterChangingDirectory(stack, model) : model);
      return { env: { ...env, ...record.env }, files: {} };
    },
  };
  return await shownFor(host, call, {
    "project/.claude/settings.json": settings,
    "project/src/decisions.lock": changed,
    ...pins && { "project/decisions.lock": pins },
  });
}

function blocks(result: string, says: RegExp): void {
  assert.match(result, says);
  assert.doesNotMatch(result, /deployed-42|decisionscope pin|--expect/);
}

const test = group("hook");

test("the command runs while the pins stand", async () => {
  assert.match(await shown(standing), /deployed-42/);
});

test("it checks the root's file after the agent has changed directory", async () => {
  assert.match(await shown(standing, { changesDirectory: true }), /deployed-42.*project\/src/);
});

test("a changed pin blocks it", async () => blocks(await shown(changed), /1 changed/));

test("a missing file blocks it", async () => blocks(await shown(), /does not exist/));

test("a record that never answers blocks it", async () => {
  blocks(await shown(standing, { intercept: () => new Promise(() => {}) }), /1 not checked/);
});

test("a rate limit that outlasts the hook's timeout blocks it", async () => {
  const intercept = () => new Response(null, { status: 429, headers: { "retry-after": "70" } });
  blocks(await shown(standing, { intercept }), /1 not checked/);
});

test("the agent's editing tools cannot replace the pin file", async () => {
  const write = (file_path: string) =>
    shown(undefined, { call: { tool: "Write", args: { file_path, content: standing } } });
  assert.match(await write("decisions.lock"), /denied/);
  assert.match(await write("notes.txt"), /created/);
});

await main(Deno.args);
