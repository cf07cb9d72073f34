/** One JSON-RPC exchange: a message goes out, and its result or a refusal comes back. */
import { RPC_ERROR } from "../../record/protocol.ts";
import { sleep, within } from "../../support/abort.ts";
import { DecisionscopeError, invalidReply } from "../../support/errors.ts";
import { type Fields, isFields } from "../../support/json.ts";
import { quote } from "../../support/text.ts";
import type { BodyReader, StreamPosition } from "./body.ts";
import { cutOff, notMcp, type Refusal, rpcRefusal, statusRefusal } from "./failures.ts";
import { readReplyTime, withReplyTime } from "./reply_time.ts";
import { type Connection, withResponse } from "./request.ts";

/** The status says enough, so a refusal's body is not worth a long wait. */
const REFUSAL_BODY_MS = 1000;
/** Most streams end right after the reply. Reading to the end lets the connection be reused. */
const STREAM_END_MS = 20;
export const BEST_EFFORT_MS = 1000;

export interface Outgoing {
  /** Without a message, the request is the DELETE that ends a session. */
  message?: Fields;
  headers: Record<string, string>;
  signal: AbortSignal;
}

export type Outcome = Refusal | { refusal?: undefined; result: Fields; sessionId?: string };

/** Nothing that this returns or throws contains the token. A message that is not a request gets an empty result. */
export function exchange(connection: Connection, outgoing: Outgoing): Promise<Outcome> {
  const { message, headers, signal } = outgoing;
  const method = message ? "POST" : "DELETE";
  const json = message && JSON.stringify({ jsonrpc: "2.0", ...message });
  const sentAt = performance.now();
  return withResponse(connection, { method, headers, body: json, signal }, async (response, body) => {
    const time = readReplyTime(response.headers, sentAt);
    if (!response.ok) {
      const text = await body.textWithin(REFUSAL_BODY_MS) ?? "";
      return statusRefusal(connection, response, connection.decode(text) ?? connection.redact(text));
    }
    if (message?.method === undefined || message.id === undefined) return { result: {} };

    const sessionId = response.headers.get("mcp-session-id") || undefined;
    // The stream that answers `initialize` can only be resumed inside the session that it opens.
    const session = message.method === "initialize" && sessionId && { "mcp-session-id": sessionId };
    const { result, error } = isEventStream(response)
      ? await readStream(connection, { ...outgoing, headers: { ...headers, ...session } }, body)
      : await readJson(connection, outgoing, { response, body });
    return error === undefined || error === null
      ? { result: withReplyTime(checkResult(result), time), sessionId }
      : rpcRefusal(error);
  });
}

/** For messages that no result depends on. It sends once, waits a second at most, and never fails. */
export async function sendBestEffort(
  connection: Connection,
  outgoing: Omit<Outgoing, "signal">,
): Promise<void> {
  const limit = new AbortController();
  const sent = exchange(connection, { ...outgoing, signal: limit.signal }).catch(() => true);
  if (!await within(BEST_EFFORT_MS, sent)) limit.abort();
}

function checkResult(result: unknown): Fields {
  if (!isFields(result)) throw invalidReply(`The reply's result must be an object, got ${quote(result)}`);
  if (result.resultType === undefined || result.resultType === "complete") return result;
  throw invalidReply(`The reply is not an answer: its resultType is ${quote(result.resultType)}`);
}

function hasType({ headers }: Response, type: string): boolean {
  return headers.get("content-type")?.toLowerCase().startsWith(type) ?? false;
}

function isEventStream(response: Response): boolean {
  return hasType(response, "text/event-stream");
}

async function readJson(
  connection: Connection,
  outgoing: Outgoing,
  { response, body }: { response: Response; body: BodyReader },
): Promise<Fields> {
  if (hasType(response, "text/html")) throw notMcp(connection, "a web page");
  if (response.status === 202 || response.status === 204) {
    throw notMcp(connection, `an empty ${response.status}`);
  }

  const text = await body.text();
  const decoded = connection.decode(text);
  if (decoded === undefined) {
    throw /^\s*([{[]|$)/.test(text) ? cutOff(connection) : notMcp(connection, "text that is not JSON");
  }
  const messages = messagesIn(decoded);
  const reply = messages.find((message) => isReplyTo(outgoing, message));
  if (reply) return reply;
  if (!messages.some((message) => message.jsonrpc)) throw notMcp(connection, "JSON of another kind");
  throw invalidReply("The endpoint's reply does not have the id of the request");
}

/** Reads events up to the reply. A stream that ends after an event id is resumed from that event. */
async function readStream(connection: Connection, outgoing: Outgoing, body: BodyReader): Promise<Fields> {
  const { signal } = outgoing;
  const position: StreamPosition = {};
  const read = (body: BodyReader) =>
    findReply(connection, outgoing, { body, position }).catch((error) => {
      // A connection that breaks is one more way for a stream to end.
      if (error instanceof DecisionscopeError || !position.lastEventId) throw error;
    });

  let reply = await read(body);
  let resumedFrom: string | undefined;
  while (!reply) {
    const { lastEventId, retryMs = 0 } = position;
    // With no new event and no wait, asking again would be a busy loop.
    if (!lastEventId || (lastEventId === resumedFrom && retryMs === 0)) throw cutOff(connection);
    resumedFrom = lastEventId;
    await sleep(Math.min(retryMs, 2 ** 31 - 1), signal);
    const headers = { ...outgoing.headers, "accept": "text/event-stream", "last-event-id": lastEventId };
    reply = await withResponse(connection, { method: "GET", headers, signal }, (response, body) => {
      if (!response.ok || !isEventStream(response)) throw cutOff(connection);
      return read(body);
    });
  }
  return reply;
}

async function findReply(
  connection: Connection,
  outgoing: Outgoing,
  { body, position }: { body: BodyReader; position: StreamPosition },
): Promise<Fields | void> {
  for await (const data of body.events(position)) {
    const decoded = connection.decode(data);
    if (decoded === undefined && data.startsWith("{")) throw cutOff(connection);
    for (const message of messagesIn(decoded)) {
      if (isReplyTo(outgoing, message)) {
        await body.textWithin(STREAM_END_MS);
        return message;
      }
      if (message.method !== undefined && message.id !== undefined) {
        // The endpoint may wait for this before it replies. If it is lost, the timeout ends the call.
        await sendBestEffort(connection, { headers: outgoing.headers, message: responseTo(message) });
      }
    }
  }
}

function messagesIn(decoded: unknown): Fields[] {
  return [decoded].flat().filter(isFields);
}

/** An endpoint that could not read a request's id replies with an error that has no id. */
function isReplyTo({ message }: Outgoing, { id, method, error }: Fields): boolean {
  return method === undefined && (id === message?.id || ((id ?? null) === null && isFields(error)));
}

function responseTo({ id, method }: Fields): Fields {
  if (method === "ping") return { id, result: {} };
  return { id, error: { code: RPC_ERROR.methodNotFound, message: "Method not found" } };
}
