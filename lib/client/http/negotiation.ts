/** Finds out which form of MCP the endpoint speaks from the way it refuses a call, and remembers it. */
import * as z from "zod";
import { HANDSHAKE_VERSION, META, MODERN_VERSION, RPC_ERROR } from "../../record/protocol.ts";
import { untilAborted, within } from "../../support/abort.ts";
import { DecisionscopeError, invalidReply } from "../../support/errors.ts";
import type { Fields } from "../../support/json.ts";
import { anyValue, lenientObject, lenientText } from "../../schemas/lenient.ts";
import { isVisibleAscii, quote } from "../../support/text.ts";
import { BEST_EFFORT_MS, exchange, type Outcome, sendBestEffort } from "./exchange.ts";
import { parameterHeaders } from "./parameter_headers.ts";
import type { Connection } from "./request.ts";

const MODERN_ERRORS: unknown[] = [
  RPC_ERROR.headerMismatch,
  RPC_ERROR.missingCapability,
  RPC_ERROR.unsupportedVersion,
];
/** Besides a JSON-RPC error, these are how the known SDKs say "initialize first". */
const HANDSHAKE_STATUSES: unknown[] = [400, 404, 422];
const MAX_TOOL_PAGES = 1000;

const toolPage = z.object({
  tools: z.array(lenientObject({ name: lenientText, inputSchema: anyValue })),
  nextCursor: lenientText,
});

export interface Dialect {
  version: string;
  sessionId?: string;
}

export interface RpcRequest {
  method: string;
  params: { name?: string; arguments?: Fields; cursor?: string };
}

type RunShared = <T>(work: (deadline: { signal: AbortSignal }) => Promise<T>) => Promise<T>;

export class Negotiator {
  dialect: Dialect = { version: HANDSHAKE_VERSION };
  /** Resolves to false if the endpoint refuses it. */
  #handshake?: Promise<boolean>;
  /** Once any request has had a result, a JSON-RPC error no longer means "initialize first". */
  #hadResult = false;
  /** By tool name. Loaded only after the endpoint has complained about a header. */
  #inputSchemas = new Map<string | undefined, unknown>();
  readonly #cancellations = new Set<Promise<void>>();
  #lastId = 0;

  constructor(readonly connection: Connection, readonly runShared: RunShared) {}

  /** The request's result. It is sent again if a refusal shows that the endpoint needs another form. */
  async request(request: RpcRequest, signal: AbortSignal): Promise<Fields> {
    let { outcome, dialect } = await this.#send(request, signal);
    if (
      this.#needsNegotiation(outcome, dialect) &&
      await untilAborted(this.#negotiate(outcome, dialect), signal)
    ) {
      ({ outcome, dialect } = await this.#send(request, signal));
      if (outcome.refusal?.status === 404 && dialect.sessionId) throw sessionLost();
    }
    if (outcome.refusal && outcome.rpcCode === RPC_ERROR.headerMismatch && request.params.arguments) {
      this.#inputSchemas = await this.listTools(signal);
      ({ outcome } = await this.#send(request, signal));
    }
    if (outcome.refusal) throw outcome.refusal;
    this.#hadResult = true;
    return outcome.result;
  }

  /** The input schema of each tool, by name, from every page of the endpoint's list. */
  async listTools(signal: AbortSignal): Promise<Map<string | undefined, unknown>> {
    const schemas = new Map();
    for (let cursor, pages = 0; pages < MAX_TOOL_PAGES; pages++) {
      const page = toolPage.safeParse(
        await this.request({ method: "tools/list", params: { cursor } }, signal),
      );
      if (!page.success) throw invalidReply("The result of tools/list has no list in its field tools");
      for (const { name, inputSchema } of page.data.tools) schemas.set(name, inputSchema);
      if (!page.data.nextCursor) return schemas;
      if (page.data.nextCursor === cursor) break;
      cursor = page.data.nextCursor;
    }
    throw invalidReply("The endpoint's list of tools never ends");
  }

  /** A session that stays open expires by itself, so this never fails, and takes a second at most. */
  async endSession(): Promise<void> {
    const { dialect } = this;
    if (!dialect.sessionId) return;
    this.dialect = { version: HANDSHAKE_VERSION };
    const deleted = within(BEST_EFFORT_MS / 2, Promise.all(this.#cancellations))
      .then(() => sendBestEffort(this.connection, { headers: headersOf(dialect) }));
    await within(BEST_EFFORT_MS, deleted);
  }

  #needsNegotiation(outcome: Outcome, { version }: Dialect): boolean {
    if (asksForModern(outcome)) return version !== MODERN_VERSION;
    return mayAskForHandshake(outcome) && (outcome.refusal?.status !== undefined || !this.#hadResult);
  }

  /** Of the calls that were refused together, the first negotiates and the others share its outcome. */
  #negotiate(outcome: Outcome, refused: Dialect): Promise<boolean> {
    if (refused === this.dialect && !this.#handshake) {
      if (asksForModern(outcome)) this.dialect = { version: MODERN_VERSION };
      else {
        this.#handshake = this.runShared(({ signal }) => this.#initialize(signal))
          .finally(() => this.#handshake = undefined);
      }
    }
    return this.#handshake ?? Promise.resolve(true);
  }

  async #initialize(signal: AbortSignal): Promise<boolean> {
    const params = {
      protocolVersion: HANDSHAKE_VERSION,
      capabilities: {},
      clientInfo: this.connection.product,
    };
    const message = { id: ++this.#lastId, method: "initialize", params };
    const outcome = await exchange(this.connection, { message, headers: {}, signal });
    if (asksForModern(outcome)) {
      this.dialect = { version: MODERN_VERSION };
      return true;
    }
    if (mayAskForHandshake(outcome)) return false;
    if (outcome.refusal) throw outcome.refusal;

    const version = outcome.result.protocolVersion;
    if (!isVisibleAscii(version)) throw invalidReply(`The handshake's protocolVersion is ${quote(version)}`);
    // Saved before the last step, so that closing the client ends the session even if that step fails.
    this.dialect = { version, sessionId: outcome.sessionId };
    const ready = {
      message: { method: "notifications/initialized" },
      headers: headersOf(this.dialect),
      signal,
    };
    try {
      const { refusal } = await exchange(this.connection, ready);
      if (refusal) throw refusal.status === 404 ? sessionLost() : refusal;
    } catch (error) {
      await this.endSession();
      throw error;
    }
    this.#hadResult = true;
    return true;
  }

  async #send(request: RpcRequest, signal: AbortSignal): Promise<{ outcome: Outcome; dialect: Dialect }> {
    if (this.#handshake) await untilAborted(this.#handshake, signal);
    const { dialect } = this;
    const id = ++this.#lastId;
    const { params, headers } = dialect.version === MODERN_VERSION
      ? this.#modernForm(request)
      : { params: request.params, headers: headersOf(dialect) };

    const cancel = () => {
      const message = { method: "notifications/cancelled", params: { requestId: id } };
      const sent = sendBestEffort(this.connection, { headers, message });
      this.#cancellations.add(sent);
      sent.then(() => this.#cancellations.delete(sent));
    };
    if (dialect.sessionId) signal.addEventListener("abort", cancel);
    try {
      const message = { id, method: request.method, params };
      return { outcome: await exchange(this.connection, { message, headers, signal }), dialect };
    } finally {
      signal.removeEventListener("abort", cancel);
    }
  }

  #modernForm({ method, params }: RpcRequest): { params: Fields; headers: Record<string, string> } {
    const _meta = {
      [META.version]: MODERN_VERSION,
      [META.capabilities]: {},
      [META.client]: this.connection.product,
    };
    const headers = {
      ...headersOf(this.dialect),
      "mcp-method": method,
      ...(params.name && { "mcp-name": params.name }),
      ...parameterHeaders(this.#inputSchemas.get(params.name), params.arguments ?? {}),
    };
    return { params: { ...params, _meta }, headers };
  }
}

function headersOf({ version, sessionId }: Dialect): Record<string, string> {
  return { "mcp-protocol-version": version, ...(sessionId && { "mcp-session-id": sessionId }) };
}

function asksForModern(outcome: Outcome): boolean {
  return outcome.refusal !== undefined && MODERN_ERRORS.includes(outcome.rpcCode);
}

function mayAskForHandshake({ refusal }: Outcome): boolean {
  return refusal?.code === "protocol_error" || HANDSHAKE_STATUSES.includes(refusal?.status);
}

function sessionLost(): DecisionscopeError {
  return new DecisionscopeError(
    "http_error",
    "The endpoint lost a session that it had just opened (HTTP 404)",
    {
      hint: "Try again. Behind a load balancer, all requests of a session must reach the same server",
      status: 404,
      retryable: true,
    },
  );
}
