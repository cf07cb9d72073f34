/**
 * MCP over lines of text. The SDK's own stdio transport would not do: it stops at 10 MiB, is silent about a
 * bad line, takes no batch, and does not say when the input has ended and everything is answered.
 */
// @ts-types="@modelcontextprotocol/sdk/shared/transport"
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  isJSONRPCNotification,
  isJSONRPCRequest,
  type JSONRPCMessage,
} from "@modelcontextprotocol/sdk/types.js";
import { type Fields, fieldsOf, jsonOf } from "../support/json.ts";
import { RPC_ERROR } from "../record/protocol.ts";
import { safeJson } from "../support/text.ts";

export interface Streams {
  /** `fault` completes the sentence "The line …" for one that could not be read. */
  lines: AsyncIterable<{ text: string; fault?: string }[]>;
  /** Resolves to false once nobody reads any more. */
  write(text: string): Promise<boolean>;
}

const MAX_LINES_IN_FLIGHT = 1024;

interface Pending {
  hostId: unknown;
  settle(reply?: object): void;
}

export class LineTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: Transport["onclose"];
  /** Whether any line held a JSON-RPC message. */
  heardClient = false;

  readonly #streams: Streams;
  readonly #outputEnded = Promise.withResolvers<void>();
  readonly #linesInFlight = new Set<Promise<void>>();
  /** The SDK sees ids of our own, since it cannot cancel a request whose id is 0 or "". */
  readonly #pending = new Map<unknown, Pending>();
  #lastId = 0;
  #lastWrite?: Promise<boolean>;
  #onRoom?: () => void;

  constructor(streams: Streams) {
    this.#streams = streams;
  }

  start(): Promise<void> {
    return Promise.resolve();
  }

  /** Resolves when the input has ended and all of it is answered, or when the output is closed. */
  run(): Promise<void> {
    return Promise.race([this.#readInput(), this.#outputEnded.promise]);
  }

  send(reply: JSONRPCMessage): Promise<void> {
    this.#settle(fieldsOf(reply).id, reply);
    return Promise.resolve();
  }

  close(): Promise<void> {
    this.onclose?.();
    return Promise.resolve();
  }

  async #readInput(): Promise<void> {
    for await (const lines of this.#streams.lines) {
      for (const { text, fault } of lines) {
        if (!fault && !text.trim()) continue;
        await this.#lastWrite;
        if (this.#linesInFlight.size >= MAX_LINES_IN_FLIGHT) {
          await new Promise<void>((resolve) => this.#onRoom = resolve);
        }
        const inFlight: Promise<void> = this.#answerLine(text, fault)
          .catch(this.#outputEnded.reject)
          .finally(() => (this.#linesInFlight.delete(inFlight), this.#onRoom?.()));
        this.#linesInFlight.add(inFlight);
      }
    }
    await Promise.all(this.#linesInFlight);
  }

  async #answerLine(text: string, fault?: string): Promise<void> {
    const parsed = jsonOf(text);
    const reply = parsed === undefined
      ? errorReply(null, { code: RPC_ERROR.parse, message: `The line ${fault ?? "is not JSON"}` })
      : await (Array.isArray(parsed) && parsed.length > 0 ? this.#answerBatch(parsed) : this.#answer(parsed));
    if (reply && !await (this.#lastWrite = this.#streams.write(`${safeJson(reply)}\n`))) {
      this.#outputEnded.resolve();
    }
  }

  /** Clients of 2025-03-26 may send a batch. */
  async #answerBatch(messages: unknown[]): Promise<object | undefined> {
    const replies = (await Promise.all(messages.map((message) => this.#answer(message)))).filter(Boolean);
    return replies.length > 0 ? replies : undefined;
  }

  #answer(message: unknown): Promise<object | undefined> | object | undefined {
    const fields = fieldsOf(message);
    if (isJSONRPCRequest(message)) {
      this.heardClient = true;
      return new Promise<object | undefined>((settle) => {
        this.#pending.set(++this.#lastId, { hostId: message.id, settle });
        this.onmessage?.({ ...message, id: this.#lastId });
      });
    }
    if (isJSONRPCNotification(message)) {
      this.heardClient = true;
      if (message.method === "notifications/cancelled") this.#cancel(fieldsOf(message.params));
      else this.onmessage?.(message);
      return undefined;
    }
    // This server asks nothing, so a response is stray; replying to it could start an endless exchange.
    if (fields.jsonrpc && ("result" in fields || "error" in fields)) return undefined;
    const id = typeof fields.id === "string" || typeof fields.id === "number" ? fields.id : null;
    return errorReply(id, {
      code: RPC_ERROR.invalidRequest,
      message: "The message is not a JSON-RPC 2.0 request",
    });
  }

  #cancel({ requestId }: Fields): void {
    for (const [id, { hostId }] of this.#pending) {
      if (hostId !== requestId) continue;
      this.onmessage?.({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } });
      this.#settle(id);
    }
  }

  #settle(id: unknown, reply?: object): void {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    pending?.settle(reply && { ...reply, id: pending.hostId });
  }
}

function errorReply(id: unknown, error: { code: number; message: string }): object {
  return { jsonrpc: "2.0", id, error };
}
