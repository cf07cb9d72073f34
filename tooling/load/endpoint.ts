/** An endpoint that does as little as MCP allows, so that a measurement is of its client. */
import { toolDefinitions } from "../../lib/record/tools.ts";
import { toolResult } from "../../lib/testing/replies.ts";
import { ON_LOOPBACK, settingsFor } from "./loopback.ts";
import { foundFor, pageOf, TOKEN } from "./payloads.ts";

export interface Message {
  id?: number | string;
  method: string;
  params: {
    protocolVersion?: string;
    name?: string;
    arguments: { question: string; since?: string; limit?: number };
  };
}

/** The reply's JSON, from a record whose feed has `total` changes. */
export function replyTo({ id, method, params }: Message, total: number): string {
  const tools: Record<string, () => object> = {
    query_decision: () => foundFor(params.arguments.question),
    list_decision_changes: () => pageOf(params.arguments, total),
    whoami: () => ({ org_id: "org_load", scopes: ["mcp:read"] }),
  };
  const methods: Record<string, () => object> = {
    "initialize": () => ({
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "load", version: "1.0.0" },
    }),
    "tools/list": () => ({ tools: toolDefinitions() }),
    "tools/call": () => toolResult(tools[params.name!]()),
  };
  const result = methods[method]?.();
  return JSON.stringify({
    jsonrpc: "2.0",
    id,
    ...(result ? { result } : { error: { code: -32601, message: method } }),
  });
}

/** Stateless, on loopback. Its `changes` and `latencyMs` may be set between measurements. */
export class PlainEndpoint {
  changes = 0;
  latencyMs = 0;
  readonly #server = Deno.serve(
    ON_LOOPBACK,
    (request) => this.#serve(request),
  );
  readonly env = settingsFor(this.#server.addr.port, { token: TOKEN });

  async #serve(request: Request): Promise<Response> {
    if (new URL(request.url).pathname !== "/api/mcp") return new Response(null, { status: 404 });
    if (request.method !== "POST") return new Response(null, { status: 405 });
    if (request.headers.get("authorization") !== `Bearer ${TOKEN}`) {
      return new Response(null, { status: 401 });
    }
    const message: Message = await request.json();
    if (message.id === undefined) return new Response(null, { status: 202 });
    if (this.latencyMs) await new Promise((resolve) => setTimeout(resolve, this.latencyMs));
    return new Response(replyTo(message, this.changes), { headers: { "content-type": "application/json" } });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#server.shutdown();
  }
}
