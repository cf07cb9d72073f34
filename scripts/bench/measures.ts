/** One run of each measurement. Every one checks the output, so that a fast failure cannot count. */
import assert from "node:assert/strict";
import { checkLog } from "../../tooling/load/check_log.ts";
import { McpHost } from "../../tooling/load/mcp_host.ts";
import { answerTo } from "../../tooling/load/payloads.ts";
import { finish, memoryMiB, type Program, redirected } from "../../tooling/load/processes.ts";
import { type Figures, median } from "./rounds.ts";

export const QUESTION = "Are we still shipping the new onboarding flow?";
const MCP_CALLS = 200;

async function succeed(program: Program, files: { from?: string; into?: string } = {}) {
  const finished = await finish(redirected(program, files));
  assert.equal(finished.code, 0, `${program.command.join(" ")} failed: ${finished.stderr}`);
  return finished;
}

export async function coldQuery(program: Program): Promise<Figures> {
  const { stdout, ms } = await succeed(program);
  assert.equal(JSON.parse(stdout).answer, answerTo(QUESTION));
  return { ms };
}

export async function mcpSession(program: Program): Promise<Figures> {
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
  for (let call = 0; call < MCP_CALLS; call++) calls.push(await ask(`question ${call}`));
  return { firstMs, callMs: median(calls), peakMiB: memoryMiB(host.child, "VmHWM") };
}

export async function drainInto(
  program: Program,
  { log, total }: { log: string; total: number },
): Promise<Figures> {
  const { ms, peakMiB } = await succeed(program, { into: log });
  await checkLog(log, total);
  return { ms, peakMiB };
}

export async function resumeFrom(program: Program, log: string): Promise<Figures> {
  const { stdout, ms, peakMiB } = await succeed(program, { from: log });
  assert.equal(stdout, "", "a whole log grew");
  return { ms, peakMiB };
}

export async function verifyPins(
  program: Program,
  { file, pins }: { file: string; pins: number },
): Promise<Figures> {
  const { stdout, ms } = await succeed(program, { from: file });
  assert.equal(stdout.match(/^✓ stands/gm)?.length, pins);
  return { ms };
}
