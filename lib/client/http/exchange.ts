/** One HTTP exchange: a JSON-RPC message goes out, and its reply or a refusal comes back. */
import { DecisionscopeError, invalidReply } from "../../support/errors.ts";
import { type Fields, fieldsOf, isFields } from "../../support/json.ts";
import { type Implementation, RPC_ERROR } from "../../record/protocol.ts";
import { BodyReader } from "./body.ts";
import { untilAborted } from "../deadline.ts";
import { cutOff, networkFailure, notMcp, redirectFailure, statusFailure, type Target } from "./failures.ts";
import { type Fetch, startTimer } from "./runtime.ts";
import { parseVerbatim } from "./verbatim_json.ts";

const MAX_REDIRECTS = 3;
/** The status says enough, so a refusal's body is not worth a long wait. */
const REFUSAL_BODY_MS = 1000;
/** Most streams end right after the reply, and one that is read to its end leaves its connection to reuse. */
const STREAM_END_MS = 20;

/** For what no result depends on: ending a session, and answering the endpoint's own requests. */
const COURTESY_MS = 1000;

export interface Wire extends Target {
  token: string;
  fetch: Fetch;
  product: Implementation;
}

export interface Outgoing {
  /** Without a message, the request is the DELETE that ends a session. */
  message?: Fields;
  headers: Record<string, string>;
  signal: AbortSignal;
}

export type Outcome =
  | { refusal?: undefined; reply: Fields; sessionId: string | null }
  | { refusal: DecisionscopeError; rpcCode: unknown };

/** The token is gone from all that this returns or throws. A message that is no request gets an empty reply. */
export async function exchange(wire: Wire, outgoing: Outgoing): Promise<Outcome> {
  const { message, signal } = outgoing;
  let body: BodyReader | undefined;
  try {
    const response = await send(wire, outgoing);
    body = new BodyReader(response);
    signal.throwIfAborted();
    signal.addEventListener("abort", body.cancel);
    if (!response.ok) return await readRefusal(wire, { response, body });

    const isRequest = message?.method !== undefined && message.id !== undefined;
    const reply = isRequest ? await readReply(wire, { outgoing, response, body }) : {};
    return { reply, sessionId: response.headers.get("mcp-session-id") };
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof DecisionscopeError ? error : networkFailure(error, wire);
  } finally {
    if (body) signal.removeEventListener("abort", body.cancel);
    body?.cancel();
  }
}

/** Sends once, waits a second at most, and never fails. */
export async function sendAsCourtesy(wire: Wire, outgoing: Omit<Outgoing, "signal">): Promise<void> {
  const limit = new AbortController();
  const stopTimer = startTimer(COURTESY_MS, () => limit.abort());
  await untilAborted(exchange(wire, { ...outgoing, signal: limit.signal }), limit.signal).catch(() => {});
  stopTimer();
}

/** JSON from the endpoint without the token, or undefined if the text is not JSON. */
export function decode(text: string, { redact }: Target): unknown {
  return redact(parseVerbatim(text));
}

async function send(wire: Wire, { message, headers, signal }: Outgoing): Promise<Response> {
  const { fetch } = wire;
  const init: RequestInit = {
    method: message ? "POST" : "DELETE",
    headers: {
      "accept": "application/json, text/event-stream",
      "authorization": `Bearer ${wire.token}`,
      "content-type": "application/json",
      "user-agent": `${wire.product.name}/${wire.product.version}`,
      ...headers,
    },
    body: message && JSON.stringify({ jsonrpc: "2.0", ...message }),
    redirect: "manual",
    signal,
  };
  for (let url = wire.url, followed = 0;; followed++) {
    signal.throwIfAborted();
    const response = await fetch(url.href, init);
    const { status } = response;
    if (status < 300 || status >= 400) return response;
    new BodyReader(response).cancel();

    const location = response.headers.get("location") ?? "";
    const refuse = (problem: string) => redirectFailure(status, { location: wire.redact(location), problem });
    if (status !== 307 && status !== 308) throw refuse("and only 307 and 308 keep a request whole");
    if (!location || !URL.canParse(location, url.href)) throw refuse("which cannot be followed");
    url = new URL(location, url);
    if (url.origin !== wire.url.origin) throw refuse("another origin, where the token is not sent");
    if (followed === MAX_REDIRECTS) throw refuse(`after ${MAX_REDIRECTS} redirects, which is the limit`);
  }
}

interface Incoming {
  response: Response;
  body: BodyReader;
}

async function readRefusal(wire: Wire, { response, body }: Incoming): Promise<Outcome> {
  const text = await body.textWithin(REFUSAL_BODY_MS) ?? "";
  const said = decode(text, wire) ?? wire.redact(text);
  const refusal = statusFailure(response, { where: wire.where, body: said });
  return { refusal, rpcCode: fieldsOf(fieldsOf(said).error).code };
}

async function readReply(wire: Wire, { outgoing, response, body }: Incoming & { outgoing: Outgoing }) {
  const type = response.headers.get("content-type")?.toLowerCase() ?? "";
  if (type.startsWith("text/event-stream")) return await readStream(wire, { outgoing, body });
  if (type.startsWith("text/html")) throw notMcp(wire.where, "a web page");
  if (response.status === 202 || response.status === 204) {
    throw notMcp(wire.where, `an empty ${response.status}`);
  }

  const text = await body.text();
  const decoded = decode(text, wire);
  if (decoded === undefined) {
    throw /^\s*([{[]|$)/.test(text) ? cutOff(wire.where) : notMcp(wire.where, "text that is not JSON");
  }
  const messages = messagesIn(decoded);
  const reply = messages.find((message) => isReplyTo(outgoing, message));
  if (reply) return reply;
  if (!messages.some((message) => message.jsonrpc)) throw notMcp(wire.where, "JSON of another kind");
  throw invalidReply("The endpoint's reply does not have the id of the request");
}

async function readStream(wire: Wire, { outgoing, body }: { outgoing: Outgoing; body: BodyReader }) {
  for await (const data of body.events()) {
    const decoded = decode(data, wire);
    if (decoded === undefined && data.startsWith("{")) break;
    for (const message of messagesIn(decoded)) {
      if (isReplyTo(outgoing, message)) {
        await body.textWithin(STREAM_END_MS);
        return message;
      }
      if (message.method !== undefined && message.id !== undefined) {
        // The endpoint may wait for this before it replies. If it is lost, the deadline ends the call.
        await sendAsCourtesy(wire, { headers: outgoing.headers, message: responseTo(message) });
      }
    }
  }
  throw cutOff(wire.where);
}

function messagesIn(decoded: unknown): Fields[] {
  return [decoded].flat().filter(isFields);
}

/** An endpoint that could not read a request's id replies with an error that has none. */
function isReplyTo({ message }: Outgoing, { id, method, error }: Fields): boolean {
  return method === undefined && (id === message?.id || ((id ?? null) === null && isFields(error)));
}

function responseTo({ id, method }: Fields): Fields {
  if (method === "ping") return { id, result: {} };
  return { id, error: { code: RPC_ERROR.methodNotFound, message: "Method not found" } };
}
