import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type Message, replyTo } from "../load/endpoint.ts";
import { settingsFor } from "../load/loopback.ts";
import { TOKEN } from "../load/payloads.ts";

const FAULTS = ["reset", "503", "429", "cut stream", "stall", "expired session"] as const;
const EVENT_STREAM = { "content-type": "text/event-stream" };

/** An endpoint with sessions and event streams that fails a share of its requests, the handshake's too. */
export class FaultyEndpoint {
  changes = 0;
  failureRate = 0;
  readonly #sessions = new Set<unknown>();
  // node:http, because Deno.serve cannot drop a connection.
  readonly #server = createServer((request, response) =>
    void this.#serve(request, response).catch(() => response.destroy())
  );
  #seed = 1;

  async listen(): Promise<Record<string, string>> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return settingsFor((this.#server.address() as AddressInfo).port, { token: TOKEN });
  }

  [Symbol.dispose](): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const session = request.headers["mcp-session-id"];
    if (request.method === "DELETE") {
      return response.writeHead(this.#sessions.delete(session) ? 200 : 404).end();
    }
    const message: Message = JSON.parse(await text(request));
    const event = () => `event: message\ndata: ${replyTo(message, this)}\n\n`;

    const fault = this.#random() < this.failureRate
      ? FAULTS[Math.floor(this.#random() * FAULTS.length)]
      : undefined;
    switch (fault) {
      case "reset":
        return request.socket.resetAndDestroy();
      case "503":
      case "429":
        return response.writeHead(Number(fault), { "retry-after": "0" }).end("busy");
      case "cut stream":
        return response.writeHead(200, EVENT_STREAM).write(event().slice(0, -40), () => response.destroy());
      case "stall":
        return;
      case "expired session":
        this.#sessions.delete(session);
    }

    if (message.method === "initialize") {
      const id = crypto.randomUUID();
      this.#sessions.add(id);
      return response.writeHead(200, { ...EVENT_STREAM, "mcp-session-id": id }).end(event());
    }
    if (!this.#sessions.has(session)) return response.writeHead(session ? 404 : 400).end();
    return message.id === undefined
      ? response.writeHead(202).end()
      : response.writeHead(200, EVENT_STREAM).end(event());
  }

  /** Lehmer's generator, so that every run draws the same faults. */
  #random(): number {
    this.#seed = this.#seed * 48271 % 0x7fffffff;
    return this.#seed / 0x7fffffff;
  }
}
