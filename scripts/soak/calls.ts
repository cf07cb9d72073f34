import assert from "node:assert/strict";
import { McpHost } from "../load/mcp_host.ts";
import { answerTo } from "../load/payloads.ts";
import { memoryMiB, openSockets, type Program } from "../load/processes.ts";
import { rounded } from "../load/report.ts";
import { FaultyEndpoint } from "./faulty_endpoint.ts";

const CALLS = 20_000;
const AT_A_TIME = 64;

/** Every call gets one reply, which is its own answer or an error, and the process levels off. */
export async function soakCalls({ command, env }: Program): Promise<string> {
  using endpoint = new FaultyEndpoint();
  const settings = await endpoint.listen();
  endpoint.failureRate = 0.1;
  await using host = new McpHost({
    command: [...command, "mcp", "--timeout", "2"],
    env: { ...env, ...settings },
  });
  await host.initialize();

  const quarters = Array.from({ length: 4 }, () => ({ mib: 0, sockets: 0 }));
  let [sent, errors] = [0, 0];
  await Promise.all(Array.from({ length: AT_A_TIME }, async () => {
    for (let call; (call = sent++) < CALLS;) {
      const { result } = await host.ask(`question ${call}`);
      if (result?.isError) {
        errors++;
        assert.equal(result.structuredContent, undefined, "an error came with an answer");
        assert.doesNotMatch(result.content[0].text, /unexpected failure/);
      } else assert.equal(result?.structuredContent?.answer, answerTo(`question ${call}`));
      if (call % 100 !== 0) continue;
      const peak = quarters[Math.floor(4 * call / CALLS)];
      peak.mib = Math.max(peak.mib, Math.round(memoryMiB(host.child, "VmRSS")));
      peak.sockets = Math.max(peak.sockets, openSockets(host.child));
    }
  }));
  assert.equal(await host.end(), 0);

  const figures = `${errors} errors; by quarter, ${JSON.stringify(quarters)}`;
  assert.equal(host.strays, 0, "a call got a second reply");
  assert.ok(errors < CALLS / 10, `Retries did not lower the failure rate: ${figures}`);
  assert.ok(
    quarters[3].mib <= 1.15 * Math.max(quarters[0].mib, quarters[1].mib),
    `Memory still grows: ${figures}`,
  );
  assert.ok(quarters.every(({ sockets }) => sockets <= 2 * AT_A_TIME), `Sockets pile up: ${figures}`);
  return `${rounded(CALLS - errors)} answers, ${rounded(errors)} errors; level at ${quarters[3].mib} MiB`;
}
