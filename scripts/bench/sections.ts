/** What is measured against what, and the goal for each. */
import { join } from "node:path";
import { formatPin } from "../../mod.ts";
import type { PlainEndpoint } from "../../tooling/load/endpoint.ts";
import { answerTo } from "../../tooling/load/payloads.ts";
import type { Program } from "../../tooling/load/processes.ts";
import { FROM_SOURCE, ROOT } from "../../tooling/shell.ts";
import { coldQuery, drainInto, mcpSession, QUESTION, resumeFrom, verifyPins } from "./measures.ts";
import type { Peers } from "./peers.ts";
import { type Figures, interleaved } from "./rounds.ts";
import type { Row } from "./table.ts";

interface Bench {
  folder: string;
  endpoint: PlainEndpoint;
  env: Record<string, string>;
  forms: { source: string[]; released: string[] };
  peers: Peers;
}

type Medians = Record<string, Figures>;

const FLOOR = [...FROM_SOURCE.slice(0, -1), "--no-config", join(ROOT, "scripts/bench/floor.js")];
const both = (must: number) => ({ source: must, released: must });
const ours = (medians: Medians, key: string) => ({
  source: medians.source[key],
  released: medians.released[key],
});

/** Our two forms with `args`, beside other commands. */
function programs(
  { forms, env }: Bench,
  args: string[],
  others: Record<string, string[]> = {},
): Record<string, Program> {
  const commands = { source: [...forms.source, ...args], released: [...forms.released, ...args], ...others };
  return Object.fromEntries(Object.entries(commands).map(([name, command]) => [name, { command, env }]));
}

async function query(bench: Bench): Promise<Row[]> {
  const args = ["query_decision", QUESTION];
  const flagged = programs(bench, [...args, "--type", "decision"]);
  const medians = await interleaved({
    ...programs(bench, args, {
      floor: [...FLOOR, "query", QUESTION],
      mcporter: [...bench.peers.mcporter, JSON.stringify({ question: QUESTION })],
    }),
    flaggedSource: flagged.source,
    flaggedReleased: flagged.released,
  }, { rounds: 41, measure: coldQuery });
  const cold = { measure: "Cold query", unit: "ms", ...ours(medians, "ms") };
  const floor = { name: "floor", source: medians.floor.ms };
  return [
    { ...cold, baseline: floor, goal: { ...both(2), aim: 1.25 } },
    {
      ...cold,
      baseline: { name: "mcporter", source: medians.mcporter.ms },
      goal: { faster: true, ...both(7), aim: 12 },
    },
    {
      measure: "Cold query with a flag",
      unit: "ms",
      source: medians.flaggedSource.ms,
      released: medians.flaggedReleased.ms,
      baseline: floor,
      goal: {},
    },
  ];
}

async function mcp(bench: Bench): Promise<Row[]> {
  const { bridges } = bench.peers;
  const medians = await interleaved(programs(bench, ["mcp"], bridges), { rounds: 11, measure: mcpSession });
  const againstBest = (key: string) => {
    const [name] = Object.keys(bridges).sort((a, b) => medians[a][key] - medians[b][key]);
    return { ...ours(medians, key), baseline: { name, source: medians[name][key] } };
  };
  return [
    {
      measure: "MCP, start to first result",
      unit: "ms",
      ...againstBest("firstMs"),
      goal: { faster: true, source: 3, released: 4, aim: 8 },
    },
    {
      measure: "MCP, one call",
      unit: "ms",
      ...againstBest("callMs"),
      goal: { faster: true, ...both(1.5), aim: 2.5 },
    },
    {
      measure: "MCP, peak memory",
      unit: "MiB",
      ...againstBest("peakMiB"),
      goal: { released: 0.65, aim: 0.5 },
    },
  ];
}

async function drain(bench: Bench): Promise<Row[]> {
  const total = bench.endpoint.changes = 200_000;
  const log = join(bench.folder, "changes.ndjson");
  const medians = await interleaved(
    programs(bench, ["drain", "--since", "0_"], { floor: [...FLOOR, "drain"] }),
    {
      rounds: 7,
      measure: (program) => drainInto(program, { log, total }),
    },
  );
  const baseline = { name: "floor", source: medians.floor.ms };
  return [{
    measure: "Drain of 200,000",
    unit: "ms",
    ...ours(medians, "ms"),
    baseline,
    goal: { ...both(1.15), aim: 1 },
  }];
}

async function growth(bench: Bench): Promise<Row[]> {
  const log = join(bench.folder, "changes.ndjson");
  function measureAt(total: number): Promise<Medians> {
    bench.endpoint.changes = total;
    return interleaved(programs(bench, ["drain"]), {
      rounds: 1,
      async measure({ command, env }) {
        const drained = await drainInto({ command: [...command, "--since", "0_"], env }, { log, total });
        const resumed = await resumeFrom({ command: [...command, "--resume"], env }, log);
        return {
          drainMs: drained.ms,
          drainMiB: drained.peakMiB,
          resumeMs: resumed.ms,
          resumeMiB: resumed.peakMiB,
        };
      },
    });
  }
  const [small, large] = [await measureAt(200_000), await measureAt(2_000_000)];
  const row = (measure: string, key: string): Row => ({
    measure,
    unit: key.endsWith("Ms") ? "ms" : "MiB",
    ...ours(large, key),
    baseline: { name: "200,000", ...ours(small, key) },
    goal: key.endsWith("Ms") ? { aim: 10 } : both(1.3),
  });
  return [
    row("Drain of 2,000,000, time", "drainMs"),
    row("Drain of 2,000,000, memory", "drainMiB"),
    row("Resume of 2,000,000, time", "resumeMs"),
    row("Resume of 2,000,000, memory", "resumeMiB"),
  ];
}

async function gate(bench: Bench): Promise<Row[]> {
  const [pins, latencyMs, file] = [100, 50, join(bench.folder, "decisions.lock")];
  const lines = Array.from({ length: pins }, (_, n) => `q${n}`)
    .map((question) =>
      formatPin({ pin: 1, query: { question }, answer: answerTo(question), conditions: null })
    );
  await Deno.writeTextFile(file, lines.join("\n"));
  bench.endpoint.latencyMs = latencyMs;
  const medians = await interleaved(programs(bench, ["verify"]), {
    rounds: 5,
    measure: (program) => verifyPins(program, { file, pins }),
  });
  bench.endpoint.latencyMs = 0;
  const baseline = { name: "a round trip", source: latencyMs };
  return [{ measure: "Verify of 100 pins", unit: "ms", ...ours(medians, "ms"), baseline, goal: { aim: 13 } }];
}

export const SECTIONS: Record<string, (bench: Bench) => Promise<Row[]>> = { query, mcp, drain, growth, gate };
