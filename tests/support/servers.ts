/** Real HTTP servers on loopback. */
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { once } from "node:events";
import { createServer } from "node:net";
import * as z from "zod";
import { toolResult } from "../../lib/testing/replies.ts";
import { ON_LOOPBACK, settingsFor } from "../../scripts/load/loopback.ts";
import { found, identity, TOKEN } from "./samples.ts";

export function listen(handler, { token = TOKEN, tls = undefined } = {}) {
  const stop = new AbortController();
  const { port } = Deno.serve({ ...ON_LOOPBACK, signal: stop.signal, ...tls }, handler).addr;
  const env = settingsFor(port, { token, scheme: tls ? "https" : "http" });
  return { port, url: env.RITHMO_MCP_URL, token, env, [Symbol.dispose]: () => stop.abort() };
}

export const serveRecord = (record, tls = undefined) => listen(record.fetch, { token: record.token, tls });

/** A proxy that answers every CONNECT with `reply`, and the settings of a record behind it. */
export async function refusingProxy(reply) {
  const requests = [];
  const server = createServer((client) =>
    client.on("error", () => {}).once("data", (head) => (requests.push(`${head}`), client.end(reply)))
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const env = {
    ...settingsFor(port, { token: TOKEN, scheme: "https" }),
    HTTPS_PROXY: `http://me:secret@127.0.0.1:${port}`,
  };
  return { env, requests, [Symbol.dispose]: () => server.close() };
}

/** A record built on the official SDK. The answer to a question is "Yes: " and the question. */
export function sdkServer({ hasSessions = false, asJson = false, pings = false } = {}) {
  const sessions = new Map();
  const methods = [];

  function tools() {
    const server = new McpServer({ name: "record", version: "1.0.0" });
    server.registerTool(
      "query_decision",
      { inputSchema: { question: z.string() } },
      async ({ question }, extra) => {
        if (question === "throw") throw new Error("database connection lost");
        if (question === "stall") await new Promise(() => {});
        if (pings) await extra.sendRequest({ method: "ping" }, z.object({}));
        return toolResult({ ...found, answer: `Yes: ${question}` });
      },
    );
    server.registerTool(
      "list_decision_changes",
      {},
      () => toolResult({ changes: [], cursor: "0_", has_more: false }),
    );
    server.registerTool("whoami", {}, () => toolResult(identity));
    return server;
  }

  const server = listen(async (request) => {
    methods.push(request.method === "POST" ? (await request.clone().json()).method : request.method);
    if (request.headers.get("authorization") !== `Bearer ${TOKEN}`) {
      return new Response(null, { status: 401 });
    }
    const id = request.headers.get("mcp-session-id");
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: hasSessions ? () => crypto.randomUUID() : undefined,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
      enableJsonResponse: asJson,
    });
    await tools().connect(transport);
    return transport.handleRequest(request);
  });
  return { ...server, sessions, methods };
}
