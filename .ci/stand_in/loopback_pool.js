// Deno 1.41's node:http crashes when a stream is cancelled, and cannot bypass a proxy in any case.
export { openPool as openLoopbackPool } from "../../lib/client/http/pool.ts";
