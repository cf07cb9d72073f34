import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { PlainEndpoint } from "../load/endpoint.ts";
import { McpHost } from "../load/mcp_host.ts";
import { answerTo } from "../load/payloads.ts";
import { memoryMiB, type Program } from "../load/processes.ts";

const QUARTER = { calls: 5000, ms: 3000 };
/** Long, so that replies that piled up would show in the server's memory. */
const questionOf = (call: number) => `question ${call} `.padEnd(4000, "x");

/** A host goes on sending calls but reads no reply. The server stops taking them, and answers all once it reads. */
export async function soakIdleHost({ command, env }: Program): Promise<string> {
  await using endpoint = new PlainEndpoint();
  await using host = new McpHost({ command: [...command, "mcp"], env: { ...env, ...endpoint.env } });
  await host.initialize();

  host.stopReading();
  const answers: Promise<boolean>[] = [];
  const quarters = [];
  for (let quarter = 0; quarter < 4; quarter++) {
    for (let call = 0; call < QUARTER.calls; call++) {
      const question = questionOf(answers.length);
      const isRight = host.ask(question).then(({ result }) =>
        result?.structuredContent?.answer === answerTo(question)
      );
      answers.push(isRight.catch(() => false));
    }
    await sleep(QUARTER.ms);
    quarters.push({
      mib: Math.round(memoryMiB(host.child, "VmRSS")),
      requests: endpoint.takeTraffic().requests,
    });
  }
  const figures = `MiB by quarter: ${quarters.map(({ mib }) => mib).join(", ")}`;
  assert.ok(quarters[3].mib <= 1.15 * quarters[1].mib, `Memory still grows. ${figures}`);
  assert.equal(quarters[3].requests, 0, "the server went on making calls that nobody reads");

  host.resumeReading();
  assert.ok((await Promise.all(answers)).every(Boolean), "a call did not get its own answer");
  assert.equal(await host.end(), 0);
  return `Level at ${quarters[3].mib} MiB; all answered later`;
}
