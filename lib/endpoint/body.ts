/** Reads a response's body, as JSON or as an event stream, within the size limit. */
import { createParser } from "eventsource-parser";
import { DecisionscopeError } from "../record/error.ts";
import { MAX_MESSAGE_BYTES, MAX_MESSAGE_SIZE } from "../record/limits.ts";

/** The body as text, piece by piece. */
export class BodyReader {
  readonly #reader?: ReadableStreamDefaultReader<Uint8Array>;
  readonly #decoder = new TextDecoder();
  #bytes = 0;

  constructor(response: Response) {
    this.#reader = response.body?.getReader();
  }

  /** The next piece, or undefined at the end. */
  async #read(): Promise<string | undefined> {
    const chunk = (await this.#reader?.read())?.value;
    if (!chunk) return undefined;
    this.#bytes += chunk.length;
    if (this.#bytes <= MAX_MESSAGE_BYTES) return this.#decoder.decode(chunk, { stream: true });
    throw new DecisionscopeError("too_large", `The reply is larger than the limit of ${MAX_MESSAGE_SIZE}`, {
      hint: "Ask for less, such as with a smaller --limit, or tell whoever runs the endpoint",
    });
  }

  async text(): Promise<string> {
    let text = "";
    for (let piece; (piece = await this.#read()) !== undefined;) text += piece;
    return text;
  }

  /** The data of each message event, as it arrives. */
  async *events(): AsyncGenerator<string> {
    const arrived: string[] = [];
    const parser = createParser({
      onEvent: ({ event = "message", data }) => event === "message" && arrived.push(data),
    });
    for (let piece; (piece = await this.#read()) !== undefined;) {
      parser.feed(piece);
      yield* arrived.splice(0);
    }
  }

  /** The rest of the text if it ends in time. A part would be no use: it might end in half a token. */
  async textWithin(ms: number): Promise<string | undefined> {
    let timer;
    const late = new Promise<undefined>((resolve) => timer = setTimeout(() => resolve(undefined), ms));
    const text = await Promise.race([this.text().catch(() => undefined), late]);
    clearTimeout(timer);
    return text;
  }

  /** Stops reading. A body that had not ended takes its HTTP/1.1 connection with it. */
  readonly cancel = (): void => void this.#reader?.cancel().catch(() => {});
}
