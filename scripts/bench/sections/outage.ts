/** How long a large gate takes to say that the endpoint is down. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { writePins } from "../../../tooling/load/pin_files.ts";
import { finish, type Program } from "../../../tooling/load/processes.ts";
import { type Bench, figure, openSite } from "../bench.ts";
import { type Figures, interleaved } from "../rounds.ts";
import type { Row } from "../table.ts";

export async function outage(bench: Bench): Promise<Row[]> {
  await using site = await openSite(bench);
  site.endpoint.refuse = () => new Response(null, { status: 503 });
  await writePins(join(bench.home, "large.lock"), 1000);

  const oneCall = await interleaved(site.ours("whoami"), { rounds: 5, measure: fail });
  const gate = await interleaved(site.ours("verify", "large.lock"), { rounds: 3, measure: fail });
  return [{
    measure: "1,000 pins, endpoint down",
    unit: "ms",
    ...figure(gate, "ms"),
    against: { name: "one call", amount: figure(oneCall, "ms") },
    // The waits between retries are random within a factor of two, and the gate waits for the slowest of eight.
    guard: { atMostTimes: 2 },
  }, { measure: "The same, error messages", unit: "", ...figure(gate, "messages"), guard: { atMost: 1 } }];
}

async function fail(program: Program): Promise<Figures> {
  const { code, stdout, stderr, ms } = await finish(program);
  assert.equal(code, 1, stderr);
  assert.doesNotMatch(stdout, /✓/);
  const messages = (stdout + stderr).split("\n").filter((line) => line.includes("HTTP 503")).length;
  assert.ok(messages > 0, `The cause was not named: ${stderr}`);
  return { ms, messages };
}
