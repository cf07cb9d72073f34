/**
 * MCP over lines of text. The SDK's stdio transport stops at 10 MiB, ignores a bad line, takes no batch, has no
 * backpressure, and does not say when the input has ended and everything is answered.
 */
// @ts-types="@modelcontextprotocol/sdk/shared/transport"
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  isJSONRPCNotification,
  isJSONRPCRequest,
  type JSONRPCMessage,
} from "@modelcontextprotocol/sdk/types.js";
import { RPC_ERROR } from "../record/protocol.ts";
import { isFields, parseJson } from "../support/json.ts";
import type { Line } from "../support/lines.ts";
import { Semaphore } from "../support/semaphore.ts";
import { wellFormedJson } from "../support/text.ts";

/** Far more than the calls that can run at once, so that pings and cancellations still get through. */
const MAX_LINES_IN_FLIGHT = 1024;

export interface Streams {
  lines: AsyncIterable<Line[]>;
  /** Resolves to false if the reader has gone. */
  write(text: string): Promise<boolean>;
}

export class LineTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: Transport["onclose"];
  receivedMessage = false;

  readonly #outputEnded = Promise.withResolvers<void>();
  /** The SDK sees our own ids, because it cannot cancel a request whose id is 0 or "". */
  readonly #pending = new Map<unknown, { hostId: unknown; resolve(reply?: object): void }>();
  #lastId = 0;
  #lastWrite?: Promise<boolean>;

  constructor(readonly streams: Streams) {}

  start = () => Promise.resolve();
  close = () => Promise.resolve(this.onclose?.());
  send = (reply: JSONRPCMessage) =>
    Promise.resolve("id" in reply ? this.#settle(reply.id, reply) : undefined);

  /** Resolves when the input has ended and all of it is answered, or when the output is closed. */
  run(): Promise<void> {
    return Promise.race([this.#readInput(), this.#outputEnded.promise]);
  }

  async #readInput(): Promise<void> {
    const slots = new Semaphore(MAX_LINES_IN_FLIGHT);
    for await (const lines of this.streams.lines) {
      await this.#lastWrite;
      for (const line of lines.filter(({ text, fault }) => fault || text.trim())) {
        await slots.acquire();
        this.#answerLine(line).catch(this.#outputEnded.reject).finally(() => slots.release());
      }
    }
    // Every slot is free again once the last reply is written.
    for (let slot = 0; slot < MAX_LINES_IN_FLIGHT; slot++) await slots.acquire();
  }

  async #answerLine({ text, fault = "is not JSON" }: Line): Promise<void> {
    const parsed = parseJson(text.trim());
    // Clients of 2025-03-26 may send a batch.
    const isBatch = Array.isArray(parsed) && parsed.length > 0;
    const replies = parsed === undefined
      ? [errorReply(null, RPC_ERROR.parse, `The line ${fault}`)]
      : (await Promise.all((isBatch ? parsed : [parsed]).map((message) => this.#answer(message)))).filter(
        Boolean,
      );
    if (replies.length === 0) return;
    this.#lastWrite = this.streams.write(`${wellFormedJson(isBatch ? replies : replies[0])}\n`);
    if (!await this.#lastWrite) this.#outputEnded.resolve();
  }

  #answer(message: unknown): Promise<object | undefined> | object | undefined {
    if (isJSONRPCRequest(message)) {
      this.receivedMessage = true;
      return new Promise<object | undefined>((resolve) => {
        this.#pending.set(++this.#lastId, { hostId: message.id, resolve });
        this.onmessage?.({ ...message, id: this.#lastId });
      });
    }
    if (isJSONRPCNotification(message)) {
      this.receivedMessage = true;
      if (message.method !== "notifications/cancelled") return void this.onmessage?.(message);
      for (const [id, { hostId }] of this.#pending) {
        if (hostId !== message.params?.requestId) continue;
        this.onmessage?.({ ...message, params: { requestId: id } });
        this.#settle(id);
      }
      return undefined;
    }
    const { id, ...fields } = isFields(message) ? message : { id: null };
    // This server sends no requests. Replying to a stray response could start an endless exchange.
    if ("jsonrpc" in fields && ("result" in fields || "error" in fields)) return undefined;
    const validId = typeof id === "string" || typeof id === "number" ? id : null;
    return errorReply(validId, RPC_ERROR.invalidRequest, "The message is not a JSON-RPC 2.0 request");
  }

  #settle(id: unknown, reply?: object): void {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    pending?.resolve(reply && { ...reply, id: pending.hostId });
  }
}

function errorReply(id: unknown, code: number, message: string): object {
  return { jsonrpc: "2.0", id, error: { code, message } };
}
