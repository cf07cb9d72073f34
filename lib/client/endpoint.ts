/** An MCP endpoint: every call has one deadline, is retried, and goes in the dialect that it takes. */
import { DecisionscopeError, invalidReply, recordUnavailable } from "../support/errors.ts";
import { type Fields, fieldsOf, textOf } from "../support/json.ts";
import type { Implementation } from "../record/protocol.ts";
import { excerpt } from "../support/text.ts";
import { isUnavailable, meansUnavailable } from "../record/verdict.ts";
import { isLoopback, portOf } from "./address.ts";
import { Deadlines } from "./deadline.ts";
import { decode, type Wire } from "./http/exchange.ts";
import { type Dialect, Negotiator } from "./http/negotiation.ts";
import { redactorFor } from "./http/redact.ts";
import { withRetries } from "./retry.ts";
import { openPool, type Pool } from "./http/runtime.ts";
import type { Settings } from "./settings.ts";

/** Ends a tool list whose cursors never do. */
const MAX_TOOL_PAGES = 1000;

export class Endpoint {
  readonly #settings: Settings;
  readonly #pool: Pool;
  readonly #wire: Wire;
  readonly #deadlines: Deadlines;
  readonly #negotiator: Negotiator;
  #closing?: Promise<void>;

  constructor(settings: Settings, product: Implementation) {
    const { url, token, fetch, timeoutMs } = this.#settings = settings;
    // A proxy would read a plain-http token. Over https it sees only a tunnel, and the bypass would skip TLS.
    const bypassesProxy = url.protocol === "http:" && isLoopback(url);
    this.#pool = openPool(bypassesProxy ? { hostname: url.hostname, port: portOf(url) } : undefined);
    const redact = redactorFor(token);
    const where = redact(url.origin + url.pathname);
    this.#wire = { url, where, token, redact, product, fetch: fetch ?? this.#pool.fetch };
    this.#deadlines = new Deadlines(where);
    this.#negotiator = new Negotiator(
      this.#wire,
      (work) => this.#deadlines.run(({ signal }) => work(signal), { timeoutMs }),
    );
  }

  get dialect(): Dialect {
    return this.#negotiator.dialect;
  }

  /** The tool's payload, unchecked. */
  callTool(name: string, { args, signal }: { args: Fields; signal?: AbortSignal }): Promise<unknown> {
    const request = { method: "tools/call", params: { name, arguments: args } };
    return this.#call(
      async (signal) => this.#payloadOf(name, await this.#negotiator.request(request, signal)),
      signal,
    );
  }

  /** The names on every page of the endpoint's list of tools. */
  listTools(): Promise<unknown[]> {
    return this.#call(async (signal) => {
      const names = [];
      for (let params: Fields = {}, pages = 0; pages < MAX_TOOL_PAGES; pages++) {
        const { tools, nextCursor } = await this.#negotiator.request(
          { method: "tools/list", params },
          signal,
        );
        if (!Array.isArray(tools)) {
          throw invalidReply("The result of tools/list has no list in its field tools");
        }
        for (const tool of tools) names.push(fieldsOf(tool).name);
        if (typeof nextCursor !== "string" || nextCursor === "") return names;
        if (nextCursor === params.cursor) break;
        params = { cursor: nextCursor };
      }
      throw invalidReply("The endpoint's list of tools never ends");
    });
  }

  close(): Promise<void> {
    this.#deadlines.close();
    return this.#closing ??= this.#negotiator.endSession().then(this.#pool.close);
  }

  #call<T>(attempt: (signal: AbortSignal) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const { timeoutMs, retries } = this.#settings;
    return this.#deadlines.run(
      (deadline) =>
        withRetries(() => attempt(deadline.signal), { retries, deadline, isTransient: isUnavailable }),
      { timeoutMs, signal },
    );
  }

  #payloadOf(tool: string, { isError, structuredContent, content }: Fields): unknown {
    const text = textOf([content].flat().map(fieldsOf).find((block) => block.type === "text")?.text);
    if (isError) {
      const message = `The record's ${tool} failed: ${excerpt(text ?? "it gave no reason")}`;
      if (meansUnavailable(text)) throw recordUnavailable(message);
      throw new DecisionscopeError("tool_error", message, {
        hint:
          "Check the arguments against the help. If they are right, try again, or tell whoever runs the endpoint",
      });
    }
    const payload = structuredContent ?? decode(text ?? "", this.#wire);
    if (payload !== undefined) return payload;
    const got = text ? `text that is not JSON: ${excerpt(text)}` : "neither structuredContent nor text";
    throw invalidReply(`The result of ${tool} has ${got}`);
  }
}
