/** A command's connection to the record, which opens when the command first needs it. */
import { type Client, clientOf } from "../../client/client.ts";
import { Endpoint } from "../../client/endpoint.ts";
import { type Hints, LIBRARY_HINTS } from "../../settings/hints.ts";
import { type ClientOptions, resolveSettings } from "../../client/settings.ts";
import { parseJsonForPrinting } from "../../support/json.ts";
import type { Io } from "./io.ts";
import { PRODUCT } from "./product.ts";

export const FLAG_HINTS: Hints = {
  token: `${LIBRARY_HINTS.token}. --demo needs no token`,
  plainHttp: "Use https, or on a network that you trust pass --allow-http",
  timeout: "Try again, or allow more time with --timeout",
};

export class LazyConnection {
  #endpoint?: Endpoint;
  #noticeWritten?: Promise<unknown>;

  /** `notice` is written to stderr on first use. */
  constructor(readonly options: ClientOptions, readonly io: Io, readonly notice?: string) {}

  readonly endpoint = (): Endpoint => {
    this.io.interrupted?.throwIfAborted();
    if (this.notice) this.#noticeWritten ??= this.io.stderr.write(this.notice).catch(() => {});
    return this.#endpoint ??= new Endpoint(resolveSettings(this.options, FLAG_HINTS), {
      product: PRODUCT,
      parse: parseJsonForPrinting,
    });
  };

  readonly client = (): Client => clientOf(this.endpoint());

  async close(): Promise<void> {
    await Promise.all([this.#endpoint?.close(), this.#noticeWritten]);
  }
}
