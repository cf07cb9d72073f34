/** A command's connection to the record, which opens when the command first needs it. */
import { type Client, clientOf } from "../../client/client.ts";
import { Endpoint } from "../../client/endpoint.ts";
import { type Hints, LIBRARY_HINTS } from "../../settings/hints.ts";
import { type ClientOptions, resolveSettings } from "../../client/settings.ts";
import { readVariable, unquote } from "../../settings/environment.ts";
import { HOSTED_URL, URL_VARIABLE } from "../../settings/names.ts";
import { DecisionscopeError } from "../../support/errors.ts";
import { parseJsonForPrinting } from "../../support/json.ts";
import type { Io } from "./io.ts";
import { PRODUCT } from "./product.ts";

export const FLAG_HINTS: Hints = {
  token: `${LIBRARY_HINTS.token}. --demo needs no token`,
  plainHttp: "Use https, or on a network that you trust pass --allow-http",
  timeout: "Try again, or allow more time with --timeout",
  inOrder: "With --retries 0, list sends one request at a time",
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

/** For a command that nobody typed. Most records are self-hosted, so the default may be someone else's server. */
export function withRequiredAddress(client: () => Client, { url }: ClientOptions): () => Client {
  return () => {
    if (url !== undefined || unquote(readVariable(URL_VARIABLE) ?? "")) return client();
    throw new DecisionscopeError(
      "invalid_settings",
      `${URL_VARIABLE} is not set, and this command has no default address`,
      {
        hint: `Set it to your record's address. For the hosted service that is ${HOSTED_URL}`,
      },
    );
  };
}
