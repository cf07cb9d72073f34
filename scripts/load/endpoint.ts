/** An endpoint that does as little as MCP allows, so that a measurement is of its client. */
import { toolDefinitions } from "../../lib/record/tools.ts";
import { toolResult } from "../../lib/testing/replies.ts";
import { ON_LOOPBACK, settingsFor } from "./loopback.ts";
import { type Feed, foundFor, ORG_ID, pageOf, TOKEN } from "./payloads.ts";

export interface Message {
  id?: number | string;
  method: string;
  params: {
    protocolVersion?: string;
    name?: string;
    arguments: { question: string; since?: string; limit?: number };
  };
}

export function replyTo({ id, method, params }: Message, feed: Feed): string {
  const tools: Record<string, () => object> = {
    query_decision: () => foundFor(params.arguments.question),
    list_decision_changes: () => pageOf(params.arguments, feed),
    whoami: () => ({ org_id: ORG_ID, scopes: ["mcp:read"] }),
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

const noTraffic = () => ({ requests: 0, firstAt: 0, lastAt: 0 });

/** Stateless, on loopback. Its settings may be changed between measurements. */
export class PlainEndpoint implements Feed {
  changes = 0;
  latencyMs = 0;
  /** A response from this takes the place of the reply, as one from a gateway would. */
  refuse?: () => Response | undefined;
  #traffic = noTraffic();
  readonly #server = Deno.serve(ON_LOOPBACK, (request) => this.#count(request));
  readonly port = this.#server.addr.port;
  readonly env = settingsFor(this.port, { token: TOKEN });

  /** Since the last call of this: the requests, and the time from the first of them to the last reply. */
  takeTraffic(): { requests: number; busyMs: number } {
    const { requests, firstAt, lastAt } = this.#traffic;
    this.#traffic = noTraffic();
    return { requests, busyMs: lastAt - firstAt };
  }

  async #count(request: Request): Promise<Response> {
    const traffic = this.#traffic;
    if (traffic.requests++ === 0) traffic.firstAt = performance.now();
    const response = this.refuse?.() ?? await this.#serve(request);
    traffic.lastAt = performance.now();
    return response;
  }

  async #serve(request: Request): Promise<Response> {
    if (new URL(request.url).pathname !== "/api/mcp") return new Response(null, { status: 404 });
    if (request.method !== "POST") return new Response(null, { status: 405 });
    if (request.headers.get("authorization") !== `Bearer ${TOKEN}`) {
      return new Response(null, { status: 401 });
    }
    const message: Message = await request.json();
    if (message.id === undefined) return new Response(null, { status: 202 });
    if (this.latencyMs) await new Promise((resolve) => setTimeout(resolve, this.latencyMs));
    return new Response(replyTo(message, this), {
      headers: { "content-type": "application/json" },
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#server.shutdown();
  }
}
