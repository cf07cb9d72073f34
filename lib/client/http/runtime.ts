/** All that the library needs from Deno or Node in particular: the environment, timers and connections. */
import { DecisionscopeError } from "../../support/errors.ts";

export const TOKEN_VARIABLE = "RITHMO_MCP_TOKEN";
export const URL_VARIABLE = "RITHMO_MCP_URL";

/** The part of `fetch` that the client uses. */
export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface Pool {
  fetch: Fetch;
  close(): void;
}

const runtime = globalThis as {
  Deno?: Partial<typeof Deno>;
  process?: { env: Record<string, string | undefined> };
};

export function readVariable(name: string): string | undefined {
  try {
    return runtime.Deno?.env ? runtime.Deno.env.get(name) : runtime.process?.env[name];
  } catch (error) {
    if (!isPermissionError(error)) throw error;
    throw new DecisionscopeError("permission_denied", `Deno does not allow reading ${name}`, {
      hint: `Add --allow-env=${TOKEN_VARIABLE},${URL_VARIABLE} to the deno command`,
    });
  }
}

export function isPermissionError(error: unknown): boolean {
  return error instanceof Error && error.name === "NotCapable";
}

/**
 * Deno's first `setTimeout` loads Node's timers, which takes a tenth of a whole command's time. A timeout signal
 * loads nothing, but stays in memory until it fires, so it serves only the few timers that one command needs.
 */
let signalTimersLeft = runtime.Deno ? 4 : 0;

/** Returns the function that stops it. */
export function startTimer(ms: number, onTime: () => void): () => void {
  if (signalTimersLeft-- > 0) {
    const signal = AbortSignal.timeout(Math.ceil(ms));
    signal.addEventListener("abort", onTime);
    return () => signal.removeEventListener("abort", onTime);
  }
  const timer = setTimeout(onTime, ms);
  return () => clearTimeout(timer);
}

/** Connections of one client. With `direct` they go to that address, past any proxy in the environment. */
export function openPool(direct?: { hostname: string; port: number }): Pool {
  const createHttpClient = runtime.Deno?.createHttpClient;
  if (!createHttpClient) return { fetch: (url, init) => fetch(url, init), close() {} };

  let current: Deno.HttpClient | undefined;
  function close(): void {
    current?.close();
    current = undefined;
  }
  return {
    close,
    fetch(url, init) {
      const client = current ??= createHttpClient(direct ? { proxy: { transport: "tcp", ...direct } } : {});
      // Over HTTP/2 an abort ends one stream and keeps the connection, which may be the thing that stalled.
      // Later requests get new connections; those under way keep theirs.
      if (!direct) init.signal?.addEventListener("abort", () => client === current && close());
      return fetch(url, { ...init, client });
    },
  };
}
