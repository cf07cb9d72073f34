/** The MCP server against the bridges that put a remote server behind stdio. */
import assert from "node:assert/strict";
import { McpHost } from "../../../tooling/load/mcp_host.ts";
import { answerTo } from "../../../tooling/load/payloads.ts";
import { memoryMiB, type Program } from "../../../tooling/load/processes.ts";
import { type Bench, figure, openSite, QUESTION } from "../bench.ts";
import { bridges } from "../peers.ts";
import { type Figures, interleaved, median } from "../rounds.ts";
import type { Row } from "../table.ts";

const CALLS = 200;

export async function mcp(bench: Bench): Promise<Row[]> {
  await using site = await openSite(bench);
  const peers = Object.entries(await bridges(bench.home, site.url));
  const medians = await interleaved({
    ...site.ours("mcp"),
    ...Object.fromEntries(peers.map(([name, command]) => [name, site.program(command)])),
  }, { rounds: 11, measure: session });

  function againstBest(key: string) {
    const [best] = peers.map(([name]) => ({ name, amount: medians[name][key] })).sort((a, b) =>
      a.amount - b.amount
    );
    return { ...figure(medians, key), against: best };
  }
  return [
    {
      measure: "MCP, start to first result",
      unit: "ms",
      ...againstBest("firstMs"),
      guard: { timesFaster: 2 },
    },
    { measure: "MCP, one call", unit: "ms", ...againstBest("callMs"), guard: { timesFaster: 1.4 } },
    { measure: "MCP, peak memory", unit: "MiB", ...againstBest("peakMiB") },
  ];
}

async function session(program: Program): Promise<Figures> {
  const began = performance.now();
  await using host = new McpHost(program);
  async function ask(question: string): Promise<number> {
    const sent = performance.now();
    const { result } = await host.ask(question);
    assert.equal(result?.structuredContent?.answer, answerTo(question), program.command.join(" "));
    return performance.now() - sent;
  }
  await host.initialize();
  await ask(QUESTION);
  const firstMs = performance.now() - began;
  const calls = [];
  for (let call = 0; call < CALLS; call++) calls.push(await ask(`question ${call}`));
  return { firstMs, callMs: median(calls), peakMiB: memoryMiB(host.child, "VmHWM") };
}
