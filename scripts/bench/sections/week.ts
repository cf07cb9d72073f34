/** What "what changed this week?" costs a model, with `after` and by paging through everything. */
import assert from "node:assert/strict";
import { McpHost } from "../../../tooling/load/mcp_host.ts";
import { lastIds } from "../../../tooling/load/payloads.ts";
import type { Program } from "../../../tooling/load/processes.ts";
import { type Bench, figure, openSite } from "../bench.ts";
import { type Figures, interleaved } from "../rounds.ts";
import type { Row } from "../table.ts";

const CHANGES = 5000;
const THIS_WEEK = 106;

export async function week(bench: Bench): Promise<Row[]> {
  await using site = await openSite(bench);
  site.endpoint.changes = CHANGES;
  site.endpoint.recent = THIS_WEEK;
  const read = (start: Start, expected: number) =>
    interleaved(site.ours("mcp"), {
      rounds: 1,
      warmUp: false,
      measure: (program) => readToHead(program, { start, expected }),
    });
  const [found, paged] = [await read({ after: "7d" }, THIS_WEEK), await read({ since: "0_" }, CHANGES)];
  return [{
    measure: "MCP, the week's 106 of 5,000, calls",
    unit: "",
    ...figure(found, "calls"),
    against: { name: "every page", amount: figure(paged, "calls") },
    guard: { atMost: 5 },
  }, {
    measure: "The same, characters",
    unit: "",
    ...figure(found, "characters"),
    against: { name: "every page", amount: figure(paged, "characters") },
    guard: { atMostTimes: 1 / 20 },
  }];
}

type Start = Parameters<McpHost["listChanges"]>[0];

/** Pages as the tool's description tells a model to, and counts the JSON that the model is shown. */
async function readToHead(
  program: Program,
  { start, expected }: { start: Start; expected: number },
): Promise<Figures> {
  await using host = new McpHost(program);
  await host.initialize();
  const ids = [];
  let [calls, characters] = [0, 0];
  for (let { since } = start, hasMore = true; hasMore; calls++) {
    const { result } = await host.listChanges({ ...start, since });
    const page = result?.structuredContent;
    assert.ok(page?.changes, `A call failed: ${JSON.stringify(result)}`);
    ids.push(...page.changes.map((change) => change.decision_id));
    characters += JSON.stringify(page).length;
    since = page.cursor;
    hasMore = page.has_more === true;
  }
  assert.deepEqual(ids, lastIds(expected, CHANGES));
  return { calls, characters };
}
