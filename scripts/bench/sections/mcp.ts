/** The MCP server against the bridges that put a remote server behind stdio. */
import assert from "node:assert/strict";
import { McpHost } from "../../load/mcp_host.ts";
import { answerTo } from "../../load/payloads.ts";
import type { Program } from "../../load/processes.ts";
import { rounded, seconds } from "../../load/report.ts";
import { FROM_SOURCE_WITH_FILES } from "../../shell.ts";
import { type Bench, inTurns, median, openSite, QUESTION, type Row } from "../bench.ts";
import { bridges } from "../peers.ts";

const CALLS = 200;

export async function mcp(bench: Bench): Promise<Row[]> {
  await using site = await openSite(bench);
  const peers = await bridges(bench.home, site.url);
  const commands = [[...bench.released, "mcp"], [...FROM_SOURCE_WITH_FILES, "mcp"], ...Object.values(peers)];
  const [released, source, ...others] = await inTurns(commands.map(site.program), 11, session);

  /** Our slower form, and the faster bridge. */
  function compare(key: keyof typeof released) {
    const times = others.map((figures) => figures[key]);
    const theirs = Math.min(...times);
    return {
      ours: Math.max(released[key], source[key]),
      theirs,
      name: Object.keys(peers)[times.indexOf(theirs)],
    };
  }
  const [first, call] = [compare("firstMs"), compare("callMs")];
  return [{
    measure: "MCP, first result",
    result: `${seconds(first.ours)}; ${first.name} takes ${seconds(first.theirs)}`,
    guards: { "1.5 times faster": 1.5 * first.ours <= first.theirs },
  }, {
    measure: "MCP, later calls",
    result: `${rounded(call.ours)} ms; ${call.name} takes ${rounded(call.theirs)} ms`,
    guards: { "no slower": call.ours <= call.theirs },
  }];
}

async function session(program: Program): Promise<{ firstMs: number; callMs: number }> {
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
  return { firstMs, callMs: median(calls) };
}
