/** What every section works with: endpoints behind TLS, and runs that take turns. */
import assert from "node:assert/strict";
import { PlainEndpoint } from "../load/endpoint.ts";
import { settingsFor } from "../load/loopback.ts";
import { type Feed, TOKEN } from "../load/payloads.ts";
import { finish, type Program } from "../load/processes.ts";
import { startTlsRelay } from "../load/tls_relay.ts";

export interface Bench {
  /** Where the programs run. */
  home: string;
  /** It trusts the private CA, and names no endpoint. */
  env: Record<string, string>;
  tls: { cert: string; key: string };
  /** The command of the bundle behind its launcher. */
  released: string[];
}

export interface Row {
  measure: string;
  result: string;
  /** What is wanted, in words, and whether it holds. */
  guards: Record<string, boolean>;
}

export const QUESTION = "Are we still shipping the new onboarding flow?";

/** A new endpoint behind TLS, and programs that are pointed at it. */
export async function openSite(bench: Bench, setUp: Partial<Feed & PlainEndpoint> = {}) {
  const endpoint = Object.assign(new PlainEndpoint(), setUp);
  const relay = await startTlsRelay(endpoint.port, bench.tls);
  const settings = settingsFor(relay.port, { token: TOKEN, scheme: "https" });
  const program = (command: string[]): Program => ({ command, env: { ...bench.env, ...settings } });
  return {
    url: settings.RITHMO_MCP_URL,
    program,
    ours: (...args: string[]): Program => program([...bench.released, ...args]),
    takeTraffic: () => endpoint.takeTraffic(),
    /** Runs a program that must exit with `code`, and adds what the endpoint saw. */
    async run(program: Program, code = 0) {
      const finished = await finish(program);
      assert.equal(
        finished.code,
        code,
        `${program.command.join(" ")} exited ${finished.code}: ${finished.stderr}`,
      );
      return { ...finished, ...endpoint.takeTraffic() };
    },
    async [Symbol.asyncDispose](): Promise<void> {
      relay[Symbol.dispose]();
      await endpoint[Symbol.asyncDispose]();
    },
  };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Each subject's median figures. Every round runs all subjects in turn, so that a busy moment falls on all alike. */
export async function inTurns<Subject, Key extends string>(
  subjects: Subject[],
  rounds: number,
  measure: (subject: Subject) => Promise<Record<Key, number>>,
): Promise<Record<Key, number>[]> {
  const runs = subjects.map((): Record<Key, number>[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [n, subject] of subjects.entries()) runs[n].push(await measure(subject));
  }
  return runs.map((figures) => {
    const result = { ...figures[0] };
    for (const key in result) result[key] = median(figures.map((run) => run[key]));
    return result;
  });
}
