import { once } from "node:events";
import { createInterface } from "node:readline";
import { type Program, start } from "./processes.ts";

export interface Reply {
  result?: { isError?: boolean; content: { text: string }[]; structuredContent?: { answer?: string } };
}

/** The least that an MCP host does, the same for every server that it measures. */
export class McpHost {
  readonly child;
  /** Replies to no open request: a second reply, or one that nobody asked for. */
  strays = 0;
  readonly #waiting = new Map<unknown, PromiseWithResolvers<Reply>>();
  readonly #exited;
  #lastId = 0;

  constructor(program: Program) {
    this.child = start(program, ["pipe", "pipe", "ignore"]);
    createInterface({ input: this.child.stdout! }).on("line", (line: string) => {
      const reply = JSON.parse(line);
      const waiting = this.#waiting.get(reply.id);
      if (this.#waiting.delete(reply.id)) waiting!.resolve(reply);
      else this.strays++;
    });
    this.#exited = once(this.child, "close").then(([code]) => {
      for (const { reject } of this.#waiting.values()) {
        reject(new Error(`${program.command.join(" ")} exited ${code}`));
      }
      return code as number | null;
    });
  }

  async initialize(): Promise<void> {
    const clientInfo = { name: "load", version: "1.0.0" };
    await this.#request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
    this.#send({ method: "notifications/initialized" });
  }

  ask(question: string): Promise<Reply> {
    return this.#request("tools/call", { name: "query_decision", arguments: { question } });
  }

  /** Ends the input, and gives the exit code. */
  end(): Promise<number | null> {
    this.child.stdin!.end();
    return this.#exited;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.child.kill("SIGKILL");
    await this.#exited;
  }

  #request(method: string, params: object): Promise<Reply> {
    const waiting = Promise.withResolvers<Reply>();
    this.#waiting.set(++this.#lastId, waiting);
    this.#send({ id: this.#lastId, method, params });
    return waiting.promise;
  }

  #send(message: object): void {
    this.child.stdin!.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }
}
