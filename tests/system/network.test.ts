/** A company's network: a private CA, a proxy, and a connection that stalls. */
import assert from "node:assert/strict";
import { createTestRecord } from "../../lib/testing/mod.ts";
import { privateCa } from "../../tooling/load/private_ca.ts";
import { workspace } from "../../tooling/load/processes.ts";
import { startRelay } from "../../tooling/load/relay.ts";
import { soakStalledConnection } from "../../tooling/load/stalled_connection.ts";
import { exits, fails, run, scratch } from "../support/process.ts";
import { serveRecord } from "../support/servers.ts";
import { FORMS } from "./built.ts";

for (const [form, program] of Object.entries(FORMS)) {
  Deno.test(`the ${form} honours DENO_CERT, HTTPS_PROXY and NO_PROXY, though it is confined`, async () => {
    using folder = scratch();
    const { caFile, tls } = await privateCa(folder.path);
    using server = serveRecord(createTestRecord(), tls);
    using proxy = await startRelay(server.port, { isProxy: true });
    const whoami = (env) => run(["whoami"], { program, env: { ...server.env, ...env } });
    const proxied = { DENO_CERT: caFile, HTTPS_PROXY: `http://127.0.0.1:${proxy.port}` };

    fails(await whoami({}), 1, /certificate[^]*DENO_CERT/);
    assert.match(exits(await whoami({ DENO_CERT: caFile }), 0).stdout, /org_demo/);
    assert.match(exits(await whoami({ ...proxied, NO_PROXY: "127.0.0.1" }), 0).stdout, /org_demo/);
    assert.deepEqual(proxy.requests, []);
    assert.match(exits(await whoami(proxied), 0).stdout, /org_demo/);
    assert.match(proxy.requests.join(), new RegExp(`^CONNECT 127.0.0.1:${server.port} `));
    assert.ok(!proxy.requests.join().includes(server.token));
  });
}

Deno.test("one stalled HTTP/2 connection does not make later calls time out", async () => {
  await using space = await workspace();
  assert.match(await soakStalledConnection({ command: FORMS.bundle, env: space.env }), /were answered/);
});
