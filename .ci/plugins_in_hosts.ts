/**
 * Installs each plugin in its real host with the line in docs/agents.md, and runs it against a scripted model:
 *
 *     HOSTS_SCRIPT=$PWD/.ci/plugins_in_hosts.ts ../shared/tools/hosts "$PWD/dist/decisionscope"
 *
 * Copilot CLI must be on the PATH.
 */
import assert from "node:assert/strict";
import { cpSync, globSync } from "node:fs";
import { join } from "node:path";
import { type Options, startEndpoint } from "../../shared/acceptance/endpoint.ts";
import { type Env, folder, group, main, repository, toLines } from "../../shared/acceptance/harness.ts";
import { type Host, hosts, shownFor } from "../../shared/acceptance/hosts.ts";
import { found, pin2Of, replacedBy } from "../../shared/acceptance/payloads.ts";
import type { Call } from "../../shared/acceptance/scripted_model.ts";
import { ON_LOOPBACK } from "../scripts/load/loopback.ts";
import { privateCa } from "../scripts/load/private_ca.ts";
import { ROOT } from "../scripts/shell.ts";
import { blocksUnder } from "../tests/support/docs.ts";
import { replyWithCalls } from "./model_turns.ts";

interface Agent {
  /** Every tool is allowed, so only the hook can stop one. */
  command: string;
  /** The model's address, and nothing of decisionscope's. */
  setUp: Host["setUp"];
  shell(command: string): Call;
  create(path: string): Call;
  subagent?: Call;
  /** Whether it runs the calls of one turn at the same time. */
  isConcurrent?: boolean;
}

const SUBAGENT_TASK = "Count the zebras.";

const AGENTS: Record<string, Agent> = {
  claude: {
    command: "CLAUDE_CODE_MCP_STARTUP_WAIT_MS=60000 claude -p go --add-dir ../.. " +
      "--allowedTools Bash,Write,Agent,mcp__plugin_decisionscope_decisionscope",
    setUp: (model) => ({ env: hosts.claude.setUp(model).env, files: {} }),
    shell: (command) => ({ tool: "Bash", args: { command } }),
    create: (file_path) => ({ tool: "Write", args: { file_path, content: "new\n" } }),
    subagent: {
      tool: "Agent",
      args: { description: "Count", prompt: SUBAGENT_TASK, subagent_type: "Explore" },
    },
  },
  codex: {
    command: "codex exec --sandbox=danger-full-access --dangerously-bypass-hook-trust " +
      "--config mcp_optional_startup_grace_ms=60000 go",
    setUp(model) {
      const config = hosts.codex.setUp(model).files[".codex/config.toml"];
      return {
        env: {},
        files: {
          ".codex/config.toml": config.split("[mcp_servers")[0].replace("features.plugins = false", ""),
        },
      };
    },
    shell: (cmd) => ({ tool: "exec_command", args: { cmd } }),
    // A model that Codex does not know sends its patches through the shell.
    create: (path) =>
      AGENTS.codex.shell(
        `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch\nEOF`,
      ),
    subagent: { tool: "spawn_agent", args: { message: SUBAGENT_TASK } },
    isConcurrent: true,
  },
  gemini: {
    command: `${hosts.gemini.command.join(" ")} --approval-mode=yolo --include-directories ../..`,
    setUp(model) {
      const { env, files } = hosts.gemini.setUp(model);
      const settings = { ...JSON.parse(files[".gemini/settings.json"]), mcpServers: undefined };
      return { env, files: { ".gemini/settings.json": JSON.stringify(settings) } };
    },
    shell: (command) => ({ tool: "run_shell_command", args: { command } }),
    create: (file_path) => ({ tool: "write_file", args: { file_path, content: "new\n" } }),
  },
  copilot: {
    command: "copilot -p go --allow-all-tools",
    setUp: (model) => ({
      env: {
        COPILOT_OFFLINE: "true",
        COPILOT_PROVIDER_TYPE: "anthropic",
        COPILOT_PROVIDER_BASE_URL: model,
        COPILOT_PROVIDER_API_KEY: "scripted",
        COPILOT_MODEL: "claude-sonnet-4.5",
        COPILOT_ALLOW_ALL: "true",
      },
      files: {},
    }),
    shell: (command) => ({ tool: "bash", args: { command, description: "Run it" } }),
    create: (path) => ({ tool: "create", args: { path, file_text: "new\n" } }),
    isConcurrent: true,
  },
};

const [COPY, INSTALL, REMOVE] = blocksUnder("docs/agents.md", "Coding agents");
const lineFor = (name: string, block: string) =>
  block.split("\n").find((line) => line.startsWith(name)) ?? "true";

/** A sed script that adds a team's guard to a hook file. */
const GUARD_TOUCH = `'s/"decisionscope hook"/"decisionscope hook --guard touch"/'`;

const REVERSAL = "Do not ship onboarding.";
const BILLING = { ...found, answer: "Bill in euros only.", conditions: "Until the audit ends." };
const pinFile = (question: string, { answer, conditions }: { answer: string; conditions: string | null }) =>
  toLines([pin2Of(question, answer, { conditions })]);
const PINS = {
  "decisions.lock": pinFile("billing", BILLING),
  "services/web/decisions.lock": pinFile("onboarding", found),
};

const STANDING: Options = { answers: { billing: BILLING, onboarding: found } };
const REVERSED: Options = { answers: { billing: BILLING, onboarding: replacedBy(REVERSAL) } };
const SILENT: Options = { intercept: () => new Promise(() => {}) };

/**
 * Keeps the requests, and passes them on to the model once the calls of all `turns` have been made. A subagent's are
 * only kept, so that it makes no call.
 */
function startRelay(model: string, requests: string[], turns: Call[][]) {
  const stop = new AbortController();
  const server = Deno.serve({ ...ON_LOOPBACK, signal: stop.signal }, async (request) => {
    const body = await request.text();
    const path = new URL(request.url).pathname;
    requests.push(body);
    if (turns.length > 0 && body.includes(turns[0][0].tool)) {
      return replyWithCalls(turns.shift()!, path, body);
    }
    // Codex does not wait for its subagent, so the parent's last reply does.
    for (
      let tries = 0;
      body.includes(SUBAGENT_TASK) && !requests.some(isFromSubagent) && tries < 300;
      tries++
    ) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return await fetch(model + path, {
      method: "POST",
      body: isFromSubagent(body) ? "{}" : body,
    });
  });
  return { url: `http://127.0.0.1:${server.addr.port}`, [Symbol.dispose]: () => stop.abort() };
}

function isFromSubagent(request: string): boolean {
  return request.includes(SUBAGENT_TASK) && !/"(tool_result|function_call_output)"/.test(request);
}

/** The branch `renewed` has the reversal pinned, and a change that conflicts with the current branch. */
function addRenewedBranch(project: ReturnType<typeof repository>): void {
  project.git("checkout", "-b", "renewed");
  project.write("services/web/decisions.lock", pinFile("onboarding", replacedBy(REVERSAL)));
  project.write("notes", "theirs\n");
  project.commit();
  project.git("checkout", "-");
  project.write("notes", "ours\n");
  project.commit();
}

/**
 * Installs the plugin, empties the clone, starts the host in a subfolder of a new repository, and has the model make
 * one call, or the calls of several turns. `laterSteps` run in the clone after the install.
 */
async function runSession(
  name: string,
  callIn: (top: string) => Call | Call[][],
  {
    record: recordOptions = REVERSED,
    pins = PINS as Env,
    laterSteps = [] as string[],
    variables = {} as Env,
  } = {},
) {
  const { command, setUp } = AGENTS[name];
  using stack = new DisposableStack();
  const record = stack.use(startEndpoint(recordOptions));
  const project = stack.use(
    repository({}, { ...pins, "services/api/deploy": "touch deployed.new\n" }),
  );
  addRenewedBranch(project);
  project.git("worktree", "add", "trees/x");
  project.git("branch", "--move", "main");
  const remote = stack.use(folder({}));
  project.git("init", "--bare", remote.path);
  project.git("remote", "add", "origin", remote.path);
  project.git("push", "--set-upstream", "origin", "main");
  project.git("checkout", "-b", "fix/trial");
  project.commit();
  const remoteBranches = () => String(project.git("ls-remote", "--heads", "origin")).trim().split("\n");
  const branchesBefore = remoteBranches();
  const clone = stack.use(folder({}));
  for (const part of [".claude-plugin", "plugins"]) {
    cpSync(join(ROOT, part), join(clone.path, part), { recursive: true });
  }

  const steps = [
    `cd ${clone.path}`,
    COPY.trim(),
    lineFor(name, INSTALL),
    ...laterSteps,
    `cd / && rm -r ${clone.path}/.claude-plugin ${clone.path}/plugins`,
  ];
  // Gemini CLI asks before it installs.
  const script = `yes | (${steps.join(" && ")}) && cd ${project.path}/services/api && ${command}`;
  const requests: string[] = [];
  const calls = callIn(project.path);
  const [call, turns] = Array.isArray(calls) ? [calls[0][0], calls] : [calls, []];
  const result = await shownFor({
    command: ["sh", "-c", script],
    setUp(model) {
      const { env, files } = setUp(stack.use(startRelay(model, requests, turns)).url);
      return { env: { ...env, ...record.env, ...variables }, files };
    },
  }, call);
  return {
    /** The first request that offers tools, which comes before any of them runs. */
    start: requests.find((request) => request.includes(call.tool)) ?? "",
    afterTool: requests.findLast((request) => request.includes(call.tool)) ?? "",
    subagentStart: requests.find(isFromSubagent) ?? "",
    result,
    created: globSync("**/*.new", { cwd: project.path }),
    pushed: remoteBranches().filter((row) => !branchesBefore.includes(row)).map((row) =>
      row.split("heads/")[1]
    ),
    checkedOut: String(project.git("branch", "--show-current")).trim(),
    recordRequests: record.seen.length,
  };
}

type Session = Awaited<ReturnType<typeof runSession>>;

function assertBlocked({ created, result }: Session, reason: string): void {
  assert.deepEqual(created, []);
  assert.ok(result.includes(reason), `the model was not told why: ${result}`);
  assert.match(result, /ask the user/i);
  assert.doesNotMatch(result, /decisionscope pin|--expect|--accept-all/);
}

function assertGivenDecisions(request: string): void {
  for (const text of [BILLING.answer, BILLING.conditions, found.answer, REVERSAL]) {
    assert.ok(request.includes(text), `the model was not given "${text}"`);
  }
}

// One host at a time: on a busy machine, several would starve the hook until its deadline.
let previous: Promise<unknown> = Promise.resolve();
function inTurn(body: () => Promise<void>): Promise<void> {
  const turn = previous.then(body);
  previous = turn.catch(() => {});
  return turn;
}

for (const [name, { shell, create, subagent, isConcurrent }] of Object.entries(AGENTS)) {
  const test = (title: string, body: () => Promise<void>) => group(name)(title, () => inTurn(body));
  const deploy = () => shell("sh ./deploy");
  const edit = (top: string) => create(`${top}/services/api/page.new`);
  const [DEPLOYED, EDITED] = [["services/api/deployed.new"], ["services/api/page.new"]];

  test("the model is given the decisions, and a deploy runs only while every pin stands", async () => {
    const session = await runSession(name, deploy);
    assertGivenDecisions(session.start);
    assertBlocked(session, REVERSAL);
    assert.deepEqual((await runSession(name, deploy, { record: STANDING })).created, DEPLOYED);
  });

  test("an edit under a changed pin is blocked in a nested work tree, and one elsewhere goes ahead", async () => {
    assertBlocked(await runSession(name, (top) => create(`${top}/trees/x/services/web/page.new`)), REVERSAL);
    assert.deepEqual((await runSession(name, edit)).created, EDITED);
  });

  test("a bare push gets the remedy, the push by name then arrives, and a push to main is blocked", async () => {
    const own = await runSession(name, () => [[shell("git push")], [shell("git push -u origin fix/trial")]]);
    assertBlocked(own, "git push REMOTE BRANCH");
    assert.ok(own.start.includes("git push origin BRANCH"), "the model was not asked to push by name");
    assert.deepEqual(own.pushed, ["fix/trial"]);
    // Gemini CLI shows its model nothing from a hook that lets a tool run.
    assert.equal(RegExp(`cannot ship until they do[^]*${REVERSAL}`).test(own.afterTool), name !== "gemini");

    const toMain = await runSession(name, () => shell("git push origin HEAD:main"));
    assertBlocked(toMain, REVERSAL);
    assert.deepEqual(toMain.pushed, []);
  });

  if (isConcurrent) {
    test("main stays where it was if one call checks it out while another waits to push", async () => {
      const calls = [shell("git checkout main && git merge fix/trial"), shell("npm test && git push")];
      const files = { "package.json": JSON.stringify({ scripts: { test: "sleep 3" } }), ...PINS };
      const { pushed, checkedOut, afterTool } = await runSession(name, () => [calls], { pins: files });
      assert.deepEqual([pushed, checkedOut], [[], "main"]);
      assert.ok(afterTool.includes("git push REMOTE BRANCH"), "the push was not blocked");
    });
  }

  test("with no pins, a deploy and an edit go ahead with no request", async () => {
    for (const [call, expected] of [[deploy, DEPLOYED], [edit, EDITED]] as const) {
      const { created, recordRequests } = await runSession(name, call, { pins: {} });
      assert.deepEqual([created, recordRequests], [expected, 0]);
    }
  });

  if (subagent) {
    test("a subagent is given the decisions", async () => {
      assertGivenDecisions((await runSession(name, () => subagent)).subagentStart);
    });
  }

  test("the model can call query_decision", async () => {
    const { result } = await runSession(
      name,
      () => ({ tool: "query_decision", args: { question: "billing" } }),
    );
    assert.ok(result.includes(BILLING.answer), result);
  });

  test("the model is shown a renewed pin after a pull, and after a rebase with a conflict", async () => {
    const identity = "-c user.name=Test -c user.email=test@example.com";
    for (
      const [command, output] of [["pull --no-rebase -X ours . renewed", /Merge made/], [
        "rebase renewed",
        /CONFLICT/,
      ]] as const
    ) {
      const { result, afterTool } = await runSession(name, () => shell(`git ${identity} ${command}`));
      assert.match(result, output);
      assert.match(afterTool, RegExp(`they replace it[^]*Decided: \\W+${REVERSAL}`));
    }
  });

  test("the server reaches a record behind a private CA, and with no CA it gets as far as the certificate", async () => {
    using certificates = folder({});
    const { caFile, tls } = await privateCa(certificates.path);
    const ask = (variables: Env) =>
      runSession(name, () => ({ tool: "query_decision", args: { question: "billing" } }), {
        record: { ...STANDING, tls },
        pins: {},
        variables,
      });
    assert.ok((await ask({ DENO_CERT: caFile })).result.includes(BILLING.answer));
    assert.match((await ask({})).result, /UnknownIssuer|not trusted/i);
  });

  test("a record that never answers blocks a guarded command before the host's timeout", async () => {
    const session = await runSession(name, deploy, { record: SILENT });
    assert.ok(session.start.includes("NOT CHECKED"), "the model was not told at the start");
    assertBlocked(session, "the pinned decisions could not be checked");
  });

  test("the manual's line removes the plugin, and lets it be installed again if its folder was lost", async () => {
    const remove = `{ ${lineFor(name, REMOVE)}; }`;
    assert.deepEqual((await runSession(name, deploy, { laterSteps: [remove] })).created, DEPLOYED);
    const laterSteps = ["rm -r ~/.local/share/decisionscope", remove, COPY.trim(), lineFor(name, INSTALL)];
    assertBlocked(await runSession(name, deploy, { laterSteps }), REVERSAL);
  });

  if (name === "claude" || name === "gemini") {
    test("a guard in the user's settings counts when the host starts in a subfolder", async () => {
      const settings = `~/.${name}/settings.json`;
      const hookFile = `plugins/${name === "claude" ? "agents" : name}/hooks/hooks.json`;
      const laterSteps = [
        `sed ${GUARD_TOUCH} ${hookFile} | jq -s add ${settings} - > ~/merged`,
        `mv ~/merged ${settings}`,
      ];
      assertBlocked(await runSession(name, () => shell("touch page.new"), { laterSteps }), REVERSAL);
    });
  }

  test("a newer clone changes the plugin only once it is upgraded as the manual says", async () => {
    const pull = `sed -i ${GUARD_TOUCH} plugins/*/hooks/hooks.json && ` +
      `sed -i 's/"version": ".*"/"version": "99.0.0"/' plugins/gemini/*.json plugins/agents/.claude-plugin/*.json`;
    const upgrade =
      { codex: lineFor(name, INSTALL), gemini: "gemini extensions update decisionscope" }[name] ?? "true";
    const touchAfter = (...laterSteps: string[]) =>
      runSession(name, () => shell("touch page.new"), { laterSteps });
    assert.deepEqual((await touchAfter(pull)).created, EDITED);
    assertBlocked(await touchAfter(pull, COPY.trim(), upgrade), REVERSAL);
  });
}

await main(Deno.args);
