/**
 * Runs each block of docs/agents.md in its real host, against a scripted model:
 *
 *     HOSTS_SCRIPT=$PWD/.ci/hook_in_hosts.ts ../shared/tools/hosts "$PWD/dist/decisionscope"
 */
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { type Options, startEndpoint } from "../../shared/acceptance/endpoint.ts";
import { folder, group, main, toLines } from "../../shared/acceptance/harness.ts";
import { hosts, shownFor } from "../../shared/acceptance/hosts.ts";
import { found, pin2Of, replacedBy } from "../../shared/acceptance/payloads.ts";
import type { Call } from "../../shared/acceptance/scripted_model.ts";
import { blocksUnder } from "../tests/support/docs.ts";
import { ON_LOOPBACK } from "../scripts/load/loopback.ts";
import { run } from "../scripts/shell.ts";

interface Agent {
  heading: string;
  settingsFile: string;
  /** Every tool is allowed, so only the manual's settings can stop one. */
  command: string[];
  /** What the user's home needs besides the model's address. */
  homeFiles?(files: Record<string, string>, project: string): Record<string, string>;
  shell(command: string): Call;
  create(path: string): Call;
}

const AGENTS: Record<string, Agent> = {
  claude: {
    heading: "Claude Code",
    settingsFile: ".claude/settings.json",
    command: ["claude", "-p", "go", "--allowedTools", "Bash,Write"],
    shell: (command) => ({ tool: "Bash", args: { command } }),
    create: (file_path) => ({ tool: "Write", args: { file_path, content: "new\n" } }),
  },
  codex: {
    heading: "Codex",
    settingsFile: ".codex/hooks.json",
    command: ["codex", "exec", "--sandbox=workspace-write", "--dangerously-bypass-hook-trust", "go"],
    homeFiles: (files, project) => ({
      ".codex/config.toml": `${
        files[".codex/config.toml"]
      }\n[projects."${project}"]\ntrust_level = "trusted"`,
    }),
    shell: (cmd) => ({ tool: "exec_command", args: { cmd } }),
    // A model that Codex does not know sends its patches through the shell.
    create: (path) =>
      AGENTS.codex.shell(
        `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch\nEOF`,
      ),
  },
  gemini: {
    heading: "Gemini CLI",
    settingsFile: ".gemini/settings.json",
    command: [...hosts.gemini.command, "--approval-mode=yolo"],
    shell: (command) => ({ tool: "run_shell_command", args: { command } }),
    create: (file_path) => ({ tool: "write_file", args: { file_path, content: "new\n" } }),
  },
};

const REVERSAL = "Do not ship onboarding.";
const BILLING = { ...found, answer: "Bill in euros only.", conditions: "Until the audit ends." };
const pinFile = (question: string, { answer, conditions }: { answer: string; conditions: string | null }) =>
  toLines([pin2Of(question, answer, { conditions })]);
const PROJECT = {
  "decisions.lock": pinFile("billing", BILLING),
  "services/billing/decisions.lock": pinFile("billing", BILLING),
  "services/web/decisions.lock": pinFile("onboarding", found),
  "deploy": "touch deployed.new\n",
};

const STANDING: Options = { answers: { billing: BILLING, onboarding: found } };
const REVERSED: Options = { answers: { billing: BILLING, onboarding: replacedBy(REVERSAL) } };
const SILENT: Options = { intercept: () => new Promise(() => {}) };

/** Passes requests on to the model, and keeps them. */
function startRelay(model: string, requests: string[]) {
  const stop = new AbortController();
  const server = Deno.serve({ ...ON_LOOPBACK, signal: stop.signal }, async (request) => {
    const body = await request.text();
    requests.push(body);
    return await fetch(model + new URL(request.url).pathname, { method: "POST", body });
  });
  return { url: `http://127.0.0.1:${server.addr.port}`, [Symbol.dispose]: () => stop.abort() };
}

/** Starts the host in a new repository that has the manual's settings, and has the model make one call. */
async function runSession(name: string, call: Call, recordOptions: Options, { startsIn = "." } = {}) {
  const { heading, settingsFile, command, homeFiles } = AGENTS[name];
  using stack = new DisposableStack();
  const record = stack.use(startEndpoint(recordOptions));
  const [settings] = blocksUnder("docs/agents.md", heading);
  // Claude Code and Gemini CLI read a project's settings only in the folder where they start.
  const project = stack.use(folder({}, { ...PROJECT, [join(startsIn, settingsFile)]: settings }));
  await run(["git", "init", project.path]);

  const requests: string[] = [];
  const result = await shownFor({
    command: ["env", "-C", join(project.path, startsIn), ...command],
    setUp(model) {
      const { env, files } = hosts[name].setUp(stack.use(startRelay(model, requests)).url);
      return { env: { ...env, ...record.env }, files: { ...files, ...homeFiles?.(files, project.path) } };
    },
  }, call);
  return {
    /** The first request that offers tools, which comes before any of them runs. */
    start: requests.find((request) => request.includes(call.tool)) ?? "",
    result,
    created: globSync("**/*.new", { cwd: project.path }),
  };
}

type Session = Awaited<ReturnType<typeof runSession>>;

function assertBlocked({ created, result }: Session, reason: string): void {
  assert.deepEqual(created, []);
  assert.ok(result.includes(reason), `the model was not told why: ${result}`);
  assert.match(result, /ask the user/i);
  assert.doesNotMatch(result, /decisionscope pin|--expect|--accept-all/);
}

function assertGivenDecisions({ start }: Session): void {
  for (const text of [BILLING.answer, BILLING.conditions, found.answer, REVERSAL]) {
    assert.ok(start.includes(text), `the model was not given "${text}"`);
  }
}

// One host at a time: on a busy machine, several would starve the hook until its deadline.
let previous: Promise<unknown> = Promise.resolve();
function inTurn(body: () => Promise<void>): Promise<void> {
  const turn = previous.then(body);
  previous = turn.catch(() => {});
  return turn;
}

for (const [name, { shell, create }] of Object.entries(AGENTS)) {
  const test = (title: string, body: () => Promise<void>) => group(name)(title, () => inTurn(body));
  const deploy = shell("sh ./deploy");

  test("the model is given the decisions, and git status runs after a reversal", async () => {
    const session = await runSession(name, shell("git status"), REVERSED);
    assertGivenDecisions(session);
    assert.match(session.result, /No commits yet/);
  });

  test("an edit under a changed pin is blocked", async () => {
    assertBlocked(await runSession(name, create("services/web/page.new"), REVERSED), REVERSAL);
  });

  test("an edit elsewhere goes ahead", async () => {
    const { created } = await runSession(name, create("services/billing/page.new"), REVERSED);
    assert.deepEqual(created, ["services/billing/page.new"]);
  });

  test("a guarded command runs only while every pin stands", async () => {
    assert.deepEqual((await runSession(name, deploy, STANDING)).created, ["deployed.new"]);
    assertBlocked(await runSession(name, deploy, REVERSED), REVERSAL);
  });

  test("a host that starts in a subfolder has every pin of the repository", async () => {
    const session = await runSession(name, create("page.new"), REVERSED, { startsIn: "services/web" });
    assertGivenDecisions(session);
    assertBlocked(session, REVERSAL);
  });

  test("a record that never answers blocks a guarded command before the host's timeout", async () => {
    const session = await runSession(name, deploy, SILENT);
    assert.ok(session.start.includes("NOT CHECKED"), "the model was not told at the start");
    assertBlocked(session, "the pinned decisions could not be checked");
  });
}

await main(Deno.args);
