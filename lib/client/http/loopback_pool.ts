/**
 * Plain HTTP to this machine, never through `HTTP_PROXY`, which would see the token. Deno's `fetch` can skip a
 * proxy only by putting the whole address in the request line, which Next.js and uvicorn reject.
 */
import type { Agent, AgentOptions, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { Pool } from "./pool.ts";

const STATUSES_WITHOUT_BODY = [204, 205, 304];

export function openLoopbackPool(): Pool {
  let agent: Agent | undefined;
  return {
    close: () => agent?.destroy(),
    async fetch(url, { method, headers, body, signal }) {
      const http = await import("node:http");
      agent ??= new http.Agent({ keepAlive: true, proxyEnv: {} } as AgentOptions);
      const options = { agent, method, headers: headers as OutgoingHttpHeaders, signal: signal ?? undefined };
      return toResponse(
        await new Promise((resolve, reject) =>
          http.request(url, options, resolve).on("error", reject).end(body)
        ),
      );
    },
  };
}

function toResponse(incoming: IncomingMessage): Response {
  const chunks = incoming[Symbol.asyncIterator]();
  const body = new ReadableStream({
    async pull(stream) {
      const { done, value } = await chunks.next();
      if (done) stream.close();
      else stream.enqueue(value);
    },
    cancel: () => void incoming.destroy(),
  });
  const status = incoming.statusCode!;
  const headers = Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]);
  const isGzip = incoming.headers["content-encoding"] === "gzip";
  const decoded = isGzip ? body.pipeThrough(new DecompressionStream("gzip")) : body;
  return new Response(STATUSES_WITHOUT_BODY.includes(status) ? null : decoded, { status, headers });
}
