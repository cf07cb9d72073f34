/** A record that is served by the official Python SDK. MCP_PYTHON names a Python that has the package `mcp`. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { settingsFor } from "../../scripts/load/loopback.ts";
import { FROM_SOURCE, ROOT } from "../../scripts/shell.ts";
import { changesIn } from "../support/feeds.ts";
import { exits, fails, run, scratch, until } from "../support/process.ts";
import { pinOf, TOKEN, toLines } from "../support/samples.ts";
import { FORMS } from "./built.ts";

function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

for (const mode of ["sessions", "stateless"]) {
  Deno.test(`ask, verify and drain work against the Python SDK: ${mode}`, async () => {
    using home = scratch();
    const port = freePort();
    await using _server = new Deno.Command(Deno.env.get("MCP_PYTHON") ?? "python3", {
      args: [join(ROOT, "tests/system/fixtures/python_record.py"), `${port}`, mode],
      clearEnv: true,
      env: { HOME: home.path },
      stdout: "null",
      stderr: "null",
    }).spawn();
    await until(() =>
      Deno.connect({ hostname: "127.0.0.1", port }).then((socket) => (socket.close(), true), () => false)
    );

    for (const program of [FROM_SOURCE, ...Object.values(FORMS)]) {
      const options = { program, env: settingsFor(port, { token: TOKEN }) };
      assert.equal(exits(await run(["ask", "出荷?"], options), 0).stdout, "Yes: 出荷?\n");
      fails(await run(["ask", "blocked"], options), 3, /blocked/);
      assert.equal(
        /with a session/.test(exits(await run(["doctor"], options), 0).stdout),
        mode === "sessions",
      );
      const pins = Array.from({ length: 20 }, (_, n) => pinOf(`q${n}`, `Yes: q${n}`));
      exits(await run(["verify"], { ...options, stdin: toLines(pins) }), 0);
      exits(await run(["verify"], { ...options, stdin: toLines([...pins, pinOf("q0", "No.")]) }), 3);
      const { stdout } = exits(await run(["drain", "--since", "0_"], options), 0);
      assert.deepEqual(
        changesIn(stdout).map((change) => change.decision_id),
        Array.from({ length: 450 }, (_, n) => `d${n}`),
      );
    }
  });
}
