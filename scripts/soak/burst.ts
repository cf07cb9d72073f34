import assert from "node:assert/strict";
import { PlainEndpoint } from "../load/endpoint.ts";
import { settingsFor } from "../load/loopback.ts";
import { McpHost } from "../load/mcp_host.ts";
import { answerTo, TOKEN } from "../load/payloads.ts";
import { privateCa } from "../load/private_ca.ts";
import type { Program } from "../load/processes.ts";
import { startRelay } from "../load/relay.ts";
import { startTlsRelay } from "../load/tls_relay.ts";

const CALLS = 5000;
const MAX_CONNECTIONS = 64;

/** Calls that all come at once wait their turn. Plain HTTP and TLS have different pools, so both are tried. */
export async function soakBurst({ command, env }: Program): Promise<string> {
  await using endpoint = new PlainEndpoint();
  // Calls must overlap, or few connections would be needed anyway.
  endpoint.latencyMs = 50;
  const { caFile, tls } = await privateCa(env.HOME);
  using secure = await startTlsRelay(endpoint.port, tls);

  async function connectionsOpened(port: number, scheme: "http" | "https"): Promise<number> {
    using relay = await startRelay(port);
    await using host = new McpHost({
      command: [...command, "mcp"],
      env: { ...env, ...settingsFor(relay.port, { token: TOKEN, scheme }), DENO_CERT: caFile },
    });
    await host.initialize();
    const replies = await Promise.all(
      Array.from({ length: CALLS }, (_, call) => host.ask(`question ${call}`)),
    );
    replies.forEach(({ result }, call) =>
      assert.equal(result?.structuredContent?.answer, answerTo(`question ${call}`))
    );
    assert.equal(await host.end(), 0);
    assert.ok(
      relay.connections() <= MAX_CONNECTIONS,
      `${relay.connections()} connections were opened over ${scheme}`,
    );
    return relay.connections();
  }
  const counts = [
    await connectionsOpened(endpoint.port, "http"),
    await connectionsOpened(secure.port, "https"),
  ];
  return `All answered, on ${Math.max(...counts)} connections`;
}
