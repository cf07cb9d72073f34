import type { ChangePage } from "../../mod.ts";
import { type Program, start } from "./processes.ts";

export interface Reply {
  result?: {
    isError?: boolean;
    content: { text: string }[];
    structuredContent?: { answer?: string } & Partial<ChangePage>;
  };
}

/** The least that an MCP host does, the same for every server that it measures. */
export class McpHost {
  readonly child: Deno.ChildProcess;
  /** Replies to no open request: a second reply, or one that nobody asked for. */
  strays = 0;
  readonly #stdin: WritableStreamDefaultWriter<Uint8Array>;
  readonly #waiting = new Map<unknown, PromiseWithResolvers<Reply>>();
  readonly #exited: Promise<number>;
  #lastId = 0;
  #pause?: PromiseWithResolvers<void>;

  constructor(program: Program) {
    this.child = start(program, { stdin: "piped", stderr: "null" });
    this.#stdin = this.child.stdin.getWriter();
    this.#exited = this.#readReplies().then(() => this.child.status).then(({ code }) => {
      for (const { reject } of this.#waiting.values()) {
        reject(new Error(`${program.command.join(" ")} exited ${code}`));
      }
      return code;
    });
  }

  async initialize(): Promise<void> {
    const clientInfo = { name: "load", version: "1.0.0" };
    await this.#request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
    await this.#send({ method: "notifications/initialized" });
  }

  ask(question: string): Promise<Reply> {
    return this.#request("tools/call", { name: "query_decision", arguments: { question } });
  }

  listChanges(args: object): Promise<Reply> {
    return this.#request("tools/call", { name: "list_decision_changes", arguments: args });
  }

  /** Leaves the server's output in its pipe, as a host that is busy would. */
  stopReading(): void {
    this.#pause = Promise.withResolvers();
  }

  resumeReading(): void {
    this.#pause?.resolve();
    this.#pause = undefined;
  }

  /** Ends the input, and gives the exit code. */
  async end(): Promise<number> {
    await this.#stdin.close();
    return this.#exited;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.resumeReading();
    await this.child[Symbol.asyncDispose]();
    await this.#exited;
  }

  async #readReplies(): Promise<void> {
    const decoder = new TextDecoder();
    let rest = "";
    for await (const chunk of this.child.stdout) {
      if (this.#pause) await this.#pause.promise;
      const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
      rest = lines.pop()!;
      for (const reply of lines.map((line) => JSON.parse(line))) {
        this.#waiting.get(reply.id)?.resolve(reply);
        if (!this.#waiting.delete(reply.id)) this.strays++;
      }
    }
  }

  #request(method: string, params: object): Promise<Reply> {
    const waiting = Promise.withResolvers<Reply>();
    this.#waiting.set(++this.#lastId, waiting);
    this.#send({ id: this.#lastId, method, params }).catch(waiting.reject);
    return waiting.promise;
  }

  #send(message: object): Promise<void> {
    return this.#stdin.write(new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`));
  }
}
