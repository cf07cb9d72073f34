/** An MCP endpoint. Every call has one deadline, is retried, and is sent in the form that the endpoint takes. */
import * as z from "zod";
import type { Implementation } from "../record/protocol.ts";
import { meansUnavailable } from "../record/verdict.ts";
import { DecisionscopeError, invalidReply, recordUnavailable } from "../support/errors.ts";
import { type Fields, isNestedTooDeeply, TOO_DEEP } from "../support/json.ts";
import { lenientObject, lenientText } from "../schemas/lenient.ts";
import { excerpt } from "../support/text.ts";
import { isLoopback } from "../support/url.ts";
import { Deadlines } from "./deadline.ts";
import { openLoopbackPool } from "./http/loopback_pool.ts";
import { type Dialect, Negotiator } from "./http/negotiation.ts";
import { openPool, type Pool } from "./http/pool.ts";
import { redactorFor } from "./http/redact.ts";
import { replyTimeOf, withReplyTime } from "./http/reply_time.ts";
import { withRetries } from "./retry.ts";
import type { Settings } from "./settings.ts";

const contentBlock = lenientObject({ type: lenientText, text: lenientText });
const contentBlocks = z.array(contentBlock).catch([]);

interface CallControl {
  signal?: AbortSignal;
  retryRateLimits?: boolean;
}

export class Endpoint {
  /** For reports: the host, and any port. */
  readonly host: string;
  readonly retries: number;
  readonly closed: AbortSignal;
  readonly #pool: Pool;
  readonly #deadlines: Deadlines;
  readonly #negotiator: Negotiator;
  #closing?: Promise<void>;

  constructor(
    { url, token, fetch, timeoutMs, retries, hints }: Settings,
    { product, parse }: { product: Implementation; parse: (text: string) => unknown },
  ) {
    const redact = redactorFor(token);
    const where = redact(url.origin + url.pathname);
    function decode(text: string): unknown {
      const value = parse(text);
      if (value === undefined && isNestedTooDeeply(text)) throw invalidReply(`The reply ${TOO_DEEP}`);
      return redact(value);
    }
    this.host = redact(url.host);
    this.retries = retries;
    this.#pool = url.protocol === "http:" && isLoopback(url) ? openLoopbackPool() : openPool();
    this.#deadlines = new Deadlines(timeoutMs, where, hints.timeout);
    this.closed = this.#deadlines.closed;
    this.#negotiator = new Negotiator(
      { url, where, token, redact, decode, product, fetch: fetch ?? this.#pool.fetch },
      (work) => this.#deadlines.runShared(work),
    );
  }

  get dialect(): Dialect {
    return this.#negotiator.dialect;
  }

  /** The tool's payload, not yet validated. */
  callTool(name: string, args: Fields, control: CallControl): Promise<unknown> {
    const request = { method: "tools/call", params: { name, arguments: args } };
    return this.#call(async (signal) => {
      const result = await this.#negotiator.request(request, signal);
      return withReplyTime(this.#payloadOf(name, result), replyTimeOf(result));
    }, control);
  }

  async listToolNames(): Promise<unknown[]> {
    return [...(await this.#call((signal) => this.#negotiator.listTools(signal))).keys()];
  }

  close(): Promise<void> {
    this.#deadlines.close();
    return this.#closing ??= this.#negotiator.endSession().then(this.#pool.close);
  }

  #call<T>(attempt: (signal: AbortSignal) => Promise<T>, control: CallControl = {}): Promise<T> {
    const { signal, retryRateLimits = true } = control;
    return this.#deadlines.run(
      (deadline) =>
        withRetries(() => attempt(deadline.signal), { retries: this.retries, retryRateLimits, deadline }),
      signal,
    );
  }

  #payloadOf(tool: string, { isError, structuredContent, content }: Fields): unknown {
    if (!isError && structuredContent !== undefined && structuredContent !== null) return structuredContent;
    const text = contentBlocks.parse([content].flat()).find((block) => block.type === "text")?.text;
    if (isError) {
      const message = `The record's ${tool} failed: ${excerpt(text ?? "it gave no reason")}`;
      if (meansUnavailable(text)) throw recordUnavailable(message);
      throw new DecisionscopeError("tool_error", message, {
        hint: "Check the arguments. If they are right, try again, or contact the endpoint's operator",
      });
    }
    const payload = this.#negotiator.connection.decode(text ?? "");
    if (payload !== undefined) return payload;
    const got = text ? `text that is not JSON: ${excerpt(text)}` : "neither structuredContent nor text";
    throw invalidReply(`The result of ${tool} has ${got}`);
  }
}
