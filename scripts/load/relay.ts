import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** Passes TCP connections on to a loopback port. As a proxy it does so on CONNECT, whatever host that names. */
export async function startRelay(toPort: number, { isProxy = false }: { isProxy?: boolean } = {}) {
  const sockets: Socket[] = [];
  /** What a proxy was sent before each tunnel. */
  const requests: string[] = [];
  const keep = (socket: Socket) => (sockets.push(socket), socket.on("error", () => socket.destroy()));
  const join = (client: Socket) => client.pipe(keep(connect(toPort, "127.0.0.1"))).pipe(client);

  const server = createServer((client) => {
    keep(client);
    if (!isProxy) return join(client);
    client.once("data", (head) => {
      requests.push(head.toString());
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      join(client);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    requests,
    connections: (): number => sockets.length / 2,
    /** The connections so far stay open and carry nothing more, as after a change of network. */
    stall: (): void => sockets.forEach((socket) => socket.unpipe()),
    [Symbol.dispose](): void {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
