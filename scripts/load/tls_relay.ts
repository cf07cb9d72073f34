import { once } from "node:events";
import { type AddressInfo, connect, type Socket } from "node:net";
import { createServer } from "node:tls";

/**
 * HTTP/1.1 over TLS in front of a plain loopback port. `Deno.serve`'s own TLS would add 40 ms to each call, for
 * every client, and hide the differences between them.
 */
export async function startTlsRelay(toPort: number, tls: { cert: string; key: string }) {
  const sockets = new Set<Socket>();
  const server = createServer(tls, (client) => {
    const upstream = connect(toPort, "127.0.0.1");
    for (const [from, to] of [[client, upstream], [upstream, client]]) {
      sockets.add(from);
      from.setNoDelay(true).on("error", () => to.destroy()).on("close", () => sockets.delete(from)).pipe(to);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    [Symbol.dispose](): void {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
