/** Reads a response's body, as JSON or as an event stream, within the size limit. */
import { DecisionscopeError } from "../../support/errors.ts";
import { MAX_MESSAGE_BYTES, MAX_MESSAGE_SIZE } from "../../support/limits.ts";
import { startTimer } from "./runtime.ts";

let eventParser: Promise<typeof import("eventsource-parser")> | undefined;

export class BodyReader {
  readonly #response: Response;
  #stream?: { reader?: ReadableStreamDefaultReader<Uint8Array>; decoder: InstanceType<typeof TextDecoder> };
  #isReadWhole = false;
  #bytes = 0;

  constructor(response: Response) {
    this.#response = response;
  }

  /** What is left of the body. */
  async text(): Promise<string> {
    const { headers } = this.#response;
    const isEncoded = headers.has("content-encoding") || headers.has("transfer-encoding");
    const length = isEncoded ? 0 : Number(headers.get("content-length"));
    if (length > 0 && !this.#stream) {
      // With the size known, the runtime reads it in one step, which costs far less than a stream.
      this.#count(length);
      this.#isReadWhole = true;
      return await this.#response.text();
    }
    let text = "";
    for (let piece; (piece = await this.#read()) !== undefined;) text += piece;
    return text;
  }

  /** The data of each message event, as it arrives. */
  async *events(): AsyncGenerator<string> {
    const { createParser } = await (eventParser ??= import("eventsource-parser"));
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
  textWithin(ms: number): Promise<string | undefined> {
    // As a stream, which can be cancelled when the time is up.
    this.#openStream();
    return new Promise((resolve) => {
      const stopTimer = startTimer(ms, () => resolve(undefined));
      this.text().catch(() => undefined).then(resolve).finally(stopTimer);
    });
  }

  /** Stops reading. A body that had not ended takes its HTTP/1.1 connection with it. */
  readonly cancel = (): void => {
    if (!this.#isReadWhole) this.#openStream().reader?.cancel().catch(() => {});
  };

  #openStream() {
    return this.#stream ??= { reader: this.#response.body?.getReader(), decoder: new TextDecoder() };
  }

  /** The next piece, or undefined at the end. */
  async #read(): Promise<string | undefined> {
    const { reader, decoder } = this.#openStream();
    const chunk = (await reader?.read())?.value;
    if (!chunk) return undefined;
    this.#count(chunk.length);
    return decoder.decode(chunk, { stream: true });
  }

  #count(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes <= MAX_MESSAGE_BYTES) return;
    throw new DecisionscopeError("too_large", `The reply is larger than the limit of ${MAX_MESSAGE_SIZE}`, {
      hint: "Ask for less if you can, or tell whoever runs the endpoint",
    });
  }
}
