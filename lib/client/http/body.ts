/** Reads a response's body, as text or as an event stream, within the size limit. */
import { createParser } from "eventsource-parser";
import { within } from "../../support/abort.ts";
import { concatenate } from "../../support/bytes.ts";
import { DecisionscopeError } from "../../support/errors.ts";
import { MAX_MESSAGE_BYTES, MAX_MESSAGE_SIZE } from "../../support/limits.ts";

/** Where and when to resume an event stream that ends early. */
export interface StreamPosition {
  lastEventId?: string;
  retryMs?: number;
}

export class BodyReader {
  readonly #reader?: ReadableStreamDefaultReader<Uint8Array>;
  readonly #declaredBytes: number;
  #bytes = 0;

  constructor({ body, headers }: Response) {
    this.#reader = body?.getReader();
    this.#declaredBytes = Number(headers.get("content-length")) || 0;
  }

  /** The rest of the body. */
  async text(): Promise<string> {
    const chunks = [];
    for (let chunk; (chunk = await this.#read());) chunks.push(chunk);
    return new TextDecoder().decode(concatenate(chunks));
  }

  /** The rest of the body, if it ends in time. A part is never returned: it might end in half a token. */
  textWithin(ms: number): Promise<string | undefined> {
    return within(ms, this.text().catch(() => undefined));
  }

  /** The data of each message event, as it arrives. It keeps `position` up to date. */
  async *events(position: StreamPosition): AsyncGenerator<string> {
    const arrived: string[] = [];
    const parser = createParser({
      onRetry: (ms) => position.retryMs = ms,
      onEvent({ event = "message", id = position.lastEventId, data }) {
        position.lastEventId = id;
        if (event === "message") arrived.push(data);
      },
    });
    const decoder = new TextDecoder();
    for (let chunk; (chunk = await this.#read());) {
      parser.feed(decoder.decode(chunk, { stream: true }));
      yield* arrived.splice(0);
    }
  }

  /** Stops reading. If the body has not ended, this closes its HTTP/1.1 connection. */
  readonly cancel = (): void => void this.#reader?.cancel().catch(() => {});

  async #read(): Promise<Uint8Array | undefined> {
    const chunk = (await this.#reader?.read())?.value;
    if (!chunk) return undefined;
    this.#bytes += chunk.length;
    if (Math.max(this.#bytes, this.#declaredBytes) > MAX_MESSAGE_BYTES) {
      throw new DecisionscopeError("too_large", `The reply is larger than the limit of ${MAX_MESSAGE_SIZE}`, {
        hint: "Ask for less if you can, or contact the endpoint's operator",
      });
    }
    return chunk;
  }
}
