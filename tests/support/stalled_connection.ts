import assert from "node:assert/strict";
import { createTestRecord } from "../../lib/testing/mod.ts";
import { ON_LOOPBACK, settingsFor } from "../../scripts/load/loopback.ts";
import { McpHost } from "../../scripts/load/mcp_host.ts";
import { privateCa } from "../../scripts/load/private_ca.ts";
import type { Program } from "../../scripts/load/processes.ts";
import { startRelay } from "../../scripts/load/relay.ts";

const CALLS = 8;

/** One HTTP/2 connection carries every call. When it stalls, the calls after the first timeout must not share its fate. */
export async function soakStalledConnection({ command, env }: Program): Promise<string> {
  const record = createTestRecord();
  const { caFile, tls } = await privateCa(env.HOME);
  await using server = Deno.serve({ ...ON_LOOPBACK, ...tls }, record.fetch);
  using relay = await startRelay(server.addr.port);
  await using host = new McpHost({
    command: [...command, "mcp", "--timeout", "2"],
    env: { ...env, ...settingsFor(relay.port, { token: record.token, scheme: "https" }), DENO_CERT: caFile },
  });
  async function answered(calls: number): Promise<number> {
    const replies = await Promise.all(Array.from({ length: calls }, () => host.ask("dark mode")));
    return replies.filter(({ result }) => result?.structuredContent?.answer).length;
  }

  await host.initialize();
  assert.equal(await answered(1) + await answered(CALLS), CALLS + 1);
  assert.equal(relay.connections(), 1, "parallel calls did not share one connection, so this is not HTTP/2");
  relay.stall();
  assert.equal(await answered(1), 0, "the connection did not stall");
  assert.equal(await answered(CALLS), CALLS, "later calls went to the stalled connection");
  return `1 call timed out, and the ${CALLS} after it were answered`;
}
