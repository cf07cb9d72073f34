/** The connections of one client. */

/** The part of `fetch` that the client uses. */
export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface Pool {
  fetch: Fetch;
  close(): void;
}

export function openPool(): Pool {
  const createHttpClient = (globalThis as { Deno?: Partial<typeof Deno> }).Deno?.createHttpClient;
  if (!createHttpClient) return { fetch: (url, init) => fetch(url, init), close() {} };

  let current: Deno.HttpClient | undefined;
  function close(): void {
    current?.close();
    current = undefined;
  }
  return {
    close,
    fetch(url, init) {
      const client = current ??= createHttpClient({});
      // Over HTTP/2 an abort ends one stream and keeps the connection, which may be what stalled.
      // Later requests get new connections; those in flight keep theirs.
      init.signal?.addEventListener("abort", () => client === current && close());
      return fetch(url, { ...init, client });
    },
  };
}
