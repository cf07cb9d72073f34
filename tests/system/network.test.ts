/** A company's network: a private CA, a proxy, and a connection that stalls. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { createTestRecord } from "../../lib/testing/mod.ts";
import { privateCa } from "../../scripts/load/private_ca.ts";
import { workspace } from "../../scripts/load/processes.ts";
import { startRelay } from "../../scripts/load/relay.ts";
import { soakStalledConnection } from "../support/stalled_connection.ts";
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

  Deno.test(`the ${form} gives each certificate failure its remedy`, async (t) => {
    using folder = scratch();
    const { caFile, tls } = await privateCa(folder.path);
    using server = serveRecord(createTestRecord(), tls);
    const whoami = (env) => run(["whoami"], { program, env: { ...server.env, ...env } });

    await t.step("a CA that only the system trusts", async () => {
      // This variable replaces the system's store, so the test leaves the real one alone.
      const trusted = { SSL_CERT_FILE: caFile };
      fails(await whoami(trusted), 1, /set DENO_TLS_CA_STORE=system/);
      assert.match(exits(await whoami({ ...trusted, DENO_TLS_CA_STORE: "system" }), 0).stdout, /org_demo/);
    });

    await t.step("a DENO_CERT that names no file", async () => {
      const DENO_CERT = join(folder.path, "missing.pem");
      fails(await whoami({ DENO_CERT }), 1, /Set DENO_CERT to the full path of a readable PEM file/);
    });

    await t.step("a server certificate that is marked as a CA", async () => {
      const [cert, key] = [caFile, join(folder.path, "ca.key")].map((path) => Deno.readTextFileSync(path));
      using selfSigned = serveRecord(createTestRecord(), { cert, key });
      fails(await whoami({ ...selfSigned.env, DENO_CERT: caFile }), 1, /marked as a CA.*CA:FALSE/);
    });
  });
}

Deno.test("one stalled HTTP/2 connection does not make later calls time out", async () => {
  await using space = await workspace();
  assert.match(await soakStalledConnection({ command: FORMS.bundle, env: space.env }), /were answered/);
});
