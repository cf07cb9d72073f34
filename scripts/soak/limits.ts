/** Each stated limit, just under and far over, within a cap on time and memory. */
import assert from "node:assert/strict";
import { MAX_MESSAGE_BYTES, MAX_PINS, MAX_TEXT_CHARACTERS } from "../../lib/support/limits.ts";
import { formatPin } from "../../mod.ts";
import { PlainEndpoint } from "../../tooling/load/endpoint.ts";
import { ON_LOOPBACK, settingsFor } from "../../tooling/load/loopback.ts";
import { answerTo, TOKEN } from "../../tooling/load/payloads.ts";
import { finish, type Program } from "../../tooling/load/processes.ts";

const CAP = { ms: 20_000, mib: 600 };

interface Trial {
  /** A shell command in which `"$@"` is the program. */
  run: string;
  /** A command whose output is the program's stdin. */
  input?: string;
  /** How the reply comes, in place of the plain endpoint's. */
  reply?: { type: "json" | "stream"; padding: number };
  code: number;
  says: RegExp;
}

const NEARLY = MAX_MESSAGE_BYTES - 1024;
const PIN = formatPin({ pin: 1, query: { question: "q" }, answer: answerTo("q"), conditions: null });
const PING = `{"jsonrpc":"2.0","id":7,"method":"ping"}`;
const CHECKPOINT = `{"cursor":"0_","org_id":"org_load"}`;
const repeated = (character: string, times: number) => `head -c ${times} /dev/zero | tr '\\0' '${character}'`;
const endless = `tr '\\0' x </dev/zero`;

const TRIALS: Record<string, Trial> = {
  "JSON reply, under": { run: "whoami", reply: { type: "json", padding: NEARLY }, code: 0, says: /org_load/ },
  "JSON reply, endless": {
    run: "whoami",
    reply: { type: "json", padding: Infinity },
    code: 1,
    says: /32 MiB/,
  },
  "streamed reply, under": {
    run: "whoami",
    reply: { type: "stream", padding: NEARLY },
    code: 0,
    says: /org_load/,
  },
  "streamed reply, endless": {
    run: "whoami",
    reply: { type: "stream", padding: Infinity },
    code: 1,
    says: /32 MiB/,
  },
  "MCP line, under": {
    run: "mcp",
    input: `${repeated(" ", NEARLY)}; echo '${PING}'`,
    code: 0,
    says: /^\{"result":\{\}/,
  },
  "MCP line, 1 GB": {
    run: "mcp",
    input: `${repeated("x", 1e9)}; echo; echo '${PING}'`,
    code: 0,
    says: /32 MiB[^]*"id":7/,
  },
  "pin line, under": {
    run: "verify",
    input: `${repeated(" ", NEARLY)}; echo '${PIN}'`,
    code: 0,
    says: /stands/,
  },
  "pin line, endless": { run: "verify", input: endless, code: 2, says: /32 MiB/ },
  "log line, under": {
    run: "drain --resume",
    input: `${repeated(" ", NEARLY)}; echo '${CHECKPOINT}'`,
    code: 0,
    says: /^$/,
  },
  "log line, endless": { run: "drain --resume", input: endless, code: 2, says: /32 MiB/ },
  "text, at the limit": {
    run: `ask "$(${repeated("x", MAX_TEXT_CHARACTERS)})"`,
    code: 0,
    says: /The answer/,
  },
  "text, 12 times over": {
    run: `ask "$(${repeated("x", 12 * MAX_TEXT_CHARACTERS)})"`,
    code: 2,
    says: /10,000 characters/,
  },
  "pins, at the limit": {
    run: "verify",
    input: `yes '${PIN}' | head -n ${MAX_PINS}`,
    code: 0,
    says: /10,000 pins checked/,
  },
  "pins, endless": { run: "verify", input: `yes '${PIN}'`, code: 2, says: /limit of 10,000 pins/ },
  "timeout, at the limit": { run: "whoami --timeout 3600", code: 0, says: /org_load/ },
  "timeout, far over": { run: "whoami --timeout 99999999999", code: 2, says: /3600/ },
};

export async function soakLimits({ command, env }: Program): Promise<string> {
  await using plain = new PlainEndpoint();
  const worst = { ms: 0, mib: 0 };
  for (const [name, { run, input = "true", reply, code, says }] of Object.entries(TRIALS)) {
    await using padded = reply &&
      Deno.serve(
        ON_LOOPBACK,
        async (request) => paddedReply(await request.json(), reply),
      );
    // exec, so that the process that is measured is the program.
    const finished = await finish({
      command: ["bash", "-c", `exec "$@" ${run} < <(exec 2>/dev/null; ${input})`, "bash", ...command],
      env: { ...env, ...(padded ? settingsFor(padded.addr.port, { token: TOKEN }) : plain.env) },
    });
    const { stdout, stderr, ms, peakMiB } = finished;
    assert.equal(finished.code, code, `${name}: ${stderr}`);
    assert.ok(says.test(stdout + stderr), `${name}: it printed ${(stdout + stderr).slice(0, 300)}`);
    assert.ok(ms <= CAP.ms && peakMiB <= CAP.mib, `${name} took ${ms} ms and ${peakMiB} MiB`);
    worst.ms = Math.max(worst.ms, Math.round(ms));
    worst.mib = Math.max(worst.mib, Math.round(peakMiB));
  }
  return `${
    Object.keys(TRIALS).length
  } trials; the slowest took ${worst.ms} ms, and the largest ${worst.mib} MiB`;
}

function paddedReply({ id }: { id: number }, { type, padding }: NonNullable<Trial["reply"]>): Response {
  function* parts(): Generator<string> {
    const start =
      `{"jsonrpc":"2.0","id":${id},"result":{"structuredContent":{"org_id":"org_load","scopes":[],"padding":"`;
    yield type === "stream" ? `data: ${start}` : start;
    for (let left = padding; left > 0; left -= 65_536) yield "x".repeat(Math.min(left, 65_536));
    yield `"}}}\n\n`;
  }
  const headers = { "content-type": type === "stream" ? "text/event-stream" : "application/json" };
  return new Response(ReadableStream.from(parts()).pipeThrough(new TextEncoderStream()), { headers });
}
