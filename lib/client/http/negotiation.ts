/** Finds the form of MCP that the endpoint takes, by the way it refuses a call, and remembers it. */
import { DecisionscopeError, invalidReply } from "../../support/errors.ts";
import { type Fields, isFields } from "../../support/json.ts";
import { HANDSHAKE_VERSION, META, MODERN_VERSION, RPC_ERROR } from "../../record/protocol.ts";
import { quote } from "../../support/text.ts";
import { untilAborted } from "../deadline.ts";
import { exchange, type Outcome, sendAsCourtesy, type Wire } from "./exchange.ts";
import { rpcFailure } from "./failures.ts";
import { isHeaderWord } from "../token.ts";

const MODERN_ERRORS: unknown[] = [
  RPC_ERROR.headerMismatch,
  RPC_ERROR.missingCapability,
  RPC_ERROR.unsupportedVersion,
];

export interface Dialect {
  version: string;
  sessionId?: string;
}

export interface RpcRequest {
  method: string;
  params: Fields;
}

/** Runs shared work under a deadline of its own, so that no caller's signal ends it for the others. */
type RunShared = <T>(work: (signal: AbortSignal) => Promise<T>) => Promise<T>;

export class Negotiator {
  readonly #wire: Wire;
  readonly #runShared: RunShared;
  #dialect: Dialect = { version: HANDSHAKE_VERSION };
  #handshake?: Promise<void>;
  #lastId = 0;

  constructor(wire: Wire, runShared: RunShared) {
    this.#wire = wire;
    this.#runShared = runShared;
  }

  get dialect(): Dialect {
    return this.#dialect;
  }

  /** The request's result. It is sent a second time if the first refusal calls for another dialect. */
  async request(request: RpcRequest, signal: AbortSignal): Promise<Fields> {
    for (let mayNegotiate = true;; mayNegotiate = false) {
      if (this.#handshake) await untilAborted(this.#handshake, signal);
      const dialect = this.#dialect;
      const outcome = await this.#send(request, { dialect, signal });
      const status = outcome.refusal?.status;
      const isExpired = status === 404 && dialect.sessionId !== undefined;
      if (isExpired && !mayNegotiate) throw sessionLost();
      if (!mayNegotiate || (status !== 400 && !isExpired)) return resultOf(outcome);

      // Of the calls that were refused together, the first one negotiates for all.
      if (dialect !== this.#dialect || this.#handshake) continue;
      if (wantsModern(outcome)) this.#dialect = { version: MODERN_VERSION };
      else {
        this.#handshake = this.#runShared((signal) => this.#shakeHands(signal))
          .finally(() => this.#handshake = undefined);
      }
    }
  }

  /** Ends the session, if there is one. One that stays open expires by itself, so this never fails. */
  async endSession(): Promise<void> {
    const dialect = this.#dialect;
    if (dialect.sessionId === undefined) return;
    this.#dialect = { version: HANDSHAKE_VERSION };
    await sendAsCourtesy(this.#wire, { headers: headersOf(dialect) });
  }

  async #shakeHands(signal: AbortSignal): Promise<void> {
    const params = { protocolVersion: HANDSHAKE_VERSION, capabilities: {}, clientInfo: this.#wire.product };
    const message = { id: ++this.#lastId, method: "initialize", params };
    const outcome = await exchange(this.#wire, { message, headers: {}, signal });
    if (wantsModern(outcome)) {
      this.#dialect = { version: MODERN_VERSION };
      return;
    }
    const version = resultOf(outcome).protocolVersion;
    if (!isHeaderWord(version)) throw invalidReply(`The handshake's protocolVersion is ${quote(version)}`);
    // Kept before the last step, so that closing ends the session even if that step fails.
    const dialect = this.#dialect = {
      version,
      sessionId: (!outcome.refusal && outcome.sessionId) || undefined,
    };

    const ready = { message: { method: "notifications/initialized" }, headers: headersOf(dialect), signal };
    try {
      const { refusal } = await exchange(this.#wire, ready);
      if (refusal) throw refusal.status === 404 ? sessionLost() : refusal;
    } catch (error) {
      await this.endSession();
      throw error;
    }
  }

  #send({ method, params }: RpcRequest, { dialect, signal }: { dialect: Dialect; signal: AbortSignal }) {
    const headers = headersOf(dialect);
    if (dialect.version === MODERN_VERSION) {
      headers["mcp-method"] = method;
      if (typeof params.name === "string") headers["mcp-name"] = params.name;
      const _meta = {
        [META.version]: MODERN_VERSION,
        [META.capabilities]: {},
        [META.client]: this.#wire.product,
      };
      params = { ...params, _meta };
    }
    return exchange(this.#wire, { message: { id: ++this.#lastId, method, params }, headers, signal });
  }
}

function headersOf({ version, sessionId }: Dialect): Record<string, string> {
  return { "mcp-protocol-version": version, ...(sessionId && { "mcp-session-id": sessionId }) };
}

function wantsModern(outcome: Outcome): boolean {
  return outcome.refusal?.status === 400 && "rpcCode" in outcome && MODERN_ERRORS.includes(outcome.rpcCode);
}

function sessionLost(): DecisionscopeError {
  return new DecisionscopeError(
    "http_error",
    "The endpoint lost a session that it had just opened (HTTP 404)",
    {
      hint: "Try again. Behind a load balancer, a session's requests must all reach one server",
      status: 404,
      retryable: true,
    },
  );
}

function resultOf(outcome: Outcome): Fields {
  if (outcome.refusal) throw outcome.refusal;
  const { result, error } = outcome.reply;
  if (error !== undefined && error !== null) {
    throw rpcFailure(isFields(error) ? error : { message: error });
  }
  if (!isFields(result)) throw invalidReply(`The reply's result must be an object, got ${quote(result)}`);
  if (result.resultType !== undefined && result.resultType !== "complete") {
    throw invalidReply(`The reply is not an answer: its resultType is ${quote(result.resultType)}`);
  }
  return result;
}
