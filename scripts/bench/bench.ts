/** What every section works with: the two forms of the program, and endpoints behind TLS. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { PlainEndpoint } from "../../tooling/load/endpoint.ts";
import { settingsFor } from "../../tooling/load/loopback.ts";
import { TOKEN } from "../../tooling/load/payloads.ts";
import { finish, type Finished, type Program } from "../../tooling/load/processes.ts";
import { startTlsRelay } from "../../tooling/load/tls_relay.ts";
import { FROM_SOURCE, ROOT } from "../../tooling/shell.ts";
import type { Figures } from "./rounds.ts";

export type ByForm<T> = { source: T; released: T };

export interface Bench {
  /** Where the programs run, and the only folder that the source form may use. */
  home: string;
  /** It trusts the private CA, and names no endpoint. */
  env: Record<string, string>;
  tls: { cert: string; key: string };
  forms: ByForm<string[]>;
}

export const FLOOR = [...FROM_SOURCE.slice(0, -1), "--no-config", join(ROOT, "scripts/bench/floor.js")];
export const QUESTION = "Are we still shipping the new onboarding flow?";

export type Site = Awaited<ReturnType<typeof openSite>>;

/** A new endpoint behind TLS, and programs that are pointed at it. */
export async function openSite(bench: Bench) {
  const endpoint = new PlainEndpoint();
  const relay = await startTlsRelay(endpoint.port, bench.tls);
  const settings = settingsFor(relay.port, { token: TOKEN, scheme: "https" });
  const program = (command: string[]): Program => ({ command, env: { ...bench.env, ...settings } });
  return {
    endpoint,
    url: settings.RITHMO_MCP_URL,
    program,
    ours: (...args: string[]): ByForm<Program> => ({
      source: program([...bench.forms.source, ...args]),
      released: program([...bench.forms.released, ...args]),
    }),
    async [Symbol.asyncDispose](): Promise<void> {
      relay[Symbol.dispose]();
      await endpoint[Symbol.asyncDispose]();
    },
  };
}

export async function succeed(program: Program): Promise<Finished> {
  const finished = await finish(program);
  assert.equal(finished.code, 0, `${program.command.join(" ")} failed: ${finished.stderr}`);
  return finished;
}

/** One figure of both forms. */
export function figure(medians: Record<string, Figures>, key: string): ByForm<number> {
  return { source: medians.source[key], released: medians.released[key] };
}
