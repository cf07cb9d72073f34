/**
 * Runs the set-ups in docs/mcp.md in the real hosts, against a scripted model:
 *
 *   HOSTS_SCRIPT=$PWD/.ci/manual_in_hosts.ts ../shared/tools/hosts dist/decisionscope
 */
import assert from "node:assert/strict";
import { startEndpoint } from "../../shared/acceptance/endpoint.ts";
import { folder, group, main } from "../../shared/acceptance/harness.ts";
import { type Host, hosts, shownFor } from "../../shared/acceptance/hosts.ts";
import { found } from "../../shared/acceptance/payloads.ts";
import { blocksUnder } from "../tests/support/docs.ts";
import { privateCa } from "../scripts/load/private_ca.ts";
import { startRelay } from "../scripts/load/relay.ts";

type Variables = Record<string, string>;

const blocks = (heading: string) => blocksUnder("docs/mcp.md", heading);
const [claudeAdd, claudeJson] = blocks("Claude Code");
const [codexToml] = blocks("Codex");
const [networkJson, networkToml] = blocks("Certificates and proxies");

// Claude Code and Codex go on without a server that starts slowly, as it can on a busy machine.
const CLAUDE = "env CLAUDE_CODE_MCP_STARTUP_WAIT_MS=60000 claude -p go --allowedTools mcp__decisionscope";
const CODEX = [...hosts.codex.command, "--config", "mcp_optional_startup_grace_ms=60000"];

/** A host's command and files. `edit` gets the files that point it at the scripted model. */
function variant(
  host: Host,
  { command, env, edit }: {
    command: string[];
    env: Variables;
    edit: (files: Variables) => Variables;
  },
): Host {
  return {
    command,
    setUp(model) {
      const base = host.setUp(model);
      return { env: { ...base.env, ...env }, files: edit(base.files) };
    },
  };
}

function withVariables(json: string, more: Variables) {
  const config = JSON.parse(json);
  Object.assign(config.mcpServers.decisionscope.env, more);
  return config;
}

/** Each is given the record's settings, and any certificate and proxy variables to pass on. */
const SET_UPS: Record<string, (env: Variables, network: Variables) => Host> = {
  "claude mcp add"(env, network) {
    const flags = Object.entries(network).map(([name, value]) => `--env ${name}=${value} `).join("");
    const script = claudeAdd.replace("--transport", `${flags}$&`) + CLAUDE;
    return variant(hosts.claude, { command: ["sh", "-ec", script], env, edit: () => ({}) });
  },
  "Claude Code's .mcp.json": (env, network) =>
    variant(hosts.claude, {
      command: CLAUDE.split(" "),
      env,
      edit: () => ({ ".mcp.json": JSON.stringify(withVariables(claudeJson, network)) }),
    }),
  Codex(env, network) {
    const path = ".codex/config.toml";
    const entry = network.DENO_CERT ? codexToml.replace(/^env_vars.*\n/m, networkToml) : codexToml;
    return variant(hosts.codex, {
      command: CODEX,
      env: { ...env, ...network },
      edit: (files) => ({ [path]: files[path].split("[mcp_servers")[0] + entry }),
    });
  },
  "Gemini CLI"(env, network) {
    const path = ".gemini/settings.json";
    return variant(hosts.gemini, {
      // Nobody is there to confirm the call.
      command: [...hosts.gemini.command, "--approval-mode", "yolo"],
      env,
      edit: (files) => ({
        [path]: JSON.stringify({ ...JSON.parse(files[path]), ...withVariables(claudeJson, network) }),
      }),
    });
  },
};

async function checkAnswerArrives(host: Host): Promise<void> {
  const shown = await shownFor(host, { tool: "query_decision", args: { question: "found" } });
  assert.ok(shown.includes(found.answer), shown);
}

for (const [name, setUp] of Object.entries(SET_UPS)) {
  const test = group(name);
  test("the manual's set-up gets an answer to the model", () => checkAnswerArrives(setUp({}, {})));

  test("the manual's way to pass on a CA and a proxy works", async () => {
    using certificates = folder({});
    const { caFile, tls } = await privateCa(certificates.path);
    using record = startEndpoint({ tls });
    const { port } = new URL(record.env.RITHMO_MCP_URL);
    using proxy = await startRelay(Number(port), { isProxy: true });
    const network = networkJson.replace("/full/path/to/ca.pem", caFile)
      .replace("proxy.example:3128", `127.0.0.1:${proxy.port}`);
    await checkAnswerArrives(setUp(record.env, JSON.parse(network)));
    assert.ok(proxy.requests.some((line) => line.includes(`:${port} `)), "the call did not use the proxy");
  });
}

await main(Deno.args);
