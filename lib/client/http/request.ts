/** One HTTP request, with its redirects. */
import type { Implementation } from "../../record/protocol.ts";
import { DecisionscopeError } from "../../support/errors.ts";
import { BodyReader } from "./body.ts";
import { networkFailure, redirectFailure, type Target } from "./failures.ts";
import type { Fetch } from "./pool.ts";

const MAX_REDIRECTS = 3;

export interface Connection extends Target {
  token: string;
  fetch: Fetch;
  product: Implementation;
  /** JSON from the endpoint with the token removed, or undefined if the text is not JSON. */
  decode(text: string): unknown;
}

export interface HttpRequest {
  method: "POST" | "GET" | "DELETE";
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

/** Sends the request, gives the response to `read`, and releases the connection afterwards. */
export async function withResponse<T>(
  connection: Connection,
  request: HttpRequest,
  read: (response: Response, body: BodyReader) => T | Promise<T>,
): Promise<T> {
  const { signal } = request;
  let body: BodyReader | undefined;
  try {
    const response = await fetchWithRedirects(connection, request);
    body = new BodyReader(response);
    signal.throwIfAborted();
    signal.addEventListener("abort", body.cancel);
    return await read(response, body);
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof DecisionscopeError ? error : networkFailure(error, connection);
  } finally {
    if (body) signal.removeEventListener("abort", body.cancel);
    body?.cancel();
  }
}

async function fetchWithRedirects(connection: Connection, request: HttpRequest): Promise<Response> {
  const { fetch, token, product } = connection;
  const headers = {
    "accept": "application/json, text/event-stream",
    "authorization": `Bearer ${token}`,
    "user-agent": `${product.name}/${product.version}`,
    ...(request.body && { "content-type": "application/json" }),
    ...request.headers,
  };
  for (let url = connection.url, followed = 0;; followed++) {
    request.signal.throwIfAborted();
    const response = await fetch(url.href, { ...request, headers, redirect: "manual" });
    const { status } = response;
    if (status < 300 || status >= 400) return response;
    new BodyReader(response).cancel();

    const location = response.headers.get("location") ?? "";
    const refuse = (problem: string) => redirectFailure(connection, { status, location, problem });
    if (status !== 307 && status !== 308) throw refuse("but only 307 and 308 are followed");
    if (!location || !URL.canParse(location, url.href)) throw refuse("which is not a valid address");
    url = new URL(location, url);
    if (url.origin !== connection.url.origin) throw refuse("another origin, where the token is not sent");
    if (followed === MAX_REDIRECTS) throw refuse(`after ${MAX_REDIRECTS} redirects, which is the limit`);
  }
}
