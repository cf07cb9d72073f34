/** Each limit on size, just under and far over, within a cap on time and memory. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { MAX_MESSAGE_BYTES, MAX_PIN_FILES, MAX_PINS } from "../../lib/support/limits.ts";
import { formatPin } from "../../mod.ts";
import { PlainEndpoint } from "../load/endpoint.ts";
import { ON_LOOPBACK, settingsFor } from "../load/loopback.ts";
import { TOKEN } from "../load/payloads.ts";
import { standingPin } from "../load/pin_files.ts";
import { finish, type Program } from "../load/processes.ts";
import { rounded, seconds } from "../load/report.ts";
import { emptyFolder, run } from "../shell.ts";

const CAP = { ms: 10_000, mib: 400 };

interface Trial {
  /** A shell command that makes the trial's files. */
  setUp?: string;
  /** The program's arguments, as the shell takes them. */
  args: string;
  /** A command whose output is the program's stdin. */
  input?: string;
  /** How the reply comes, in place of the plain endpoint's. */
  reply?: [type: "json" | "stream" | "nested", padding: number];
  code: number;
  says: RegExp;
}

const NEARLY = MAX_MESSAGE_BYTES - 1024;
const PIN = formatPin(standingPin("q"));
const PING = `{"jsonrpc":"2.0","id":7,"method":"ping"}`;
const CHECKPOINT = `{"cursor":"0_","org_id":"org_load"}`;
const EVENT = `{"hook_event_name":"Stop"}`;
const repeated = (character: string, times: number) => `head -c ${times} /dev/zero | tr '\\0' '${character}'`;
const padded = (line: string) => `${repeated(" ", NEARLY)}; echo '${line}'`;
const files = (amount: number) =>
  `git init -q; mkdir {1..${amount}}; for n in *; do echo '${PIN}' >$n/decisions.lock; done`;
const NESTING = 15e6;
const nested = `${repeated("[", NESTING)}; ${repeated("]", NESTING)}; echo`;
const endless = `tr '\\0' x </dev/zero`;

const TRIALS: Record<string, Trial> = {
  "JSON reply, under": { args: "whoami", reply: ["json", NEARLY], code: 0, says: /org_load/ },
  "JSON reply, endless": { args: "whoami", reply: ["json", Infinity], code: 1, says: /32 MiB/ },
  "streamed reply, under": { args: "whoami", reply: ["stream", NEARLY], code: 0, says: /org_load/ },
  "streamed reply, endless": { args: "whoami", reply: ["stream", Infinity], code: 1, says: /32 MiB/ },
  "MCP line, under": { args: "mcp", input: padded(PING), code: 0, says: /^\{"result":\{\}/ },
  "MCP line, 500 MB": {
    args: "mcp",
    input: `${repeated("x", 5e8)}; echo; echo '${PING}'`,
    code: 0,
    says: /32 MiB[^]*"id":7/,
  },
  "pin line, under": { args: "verify", input: padded(PIN), code: 0, says: /stands/ },
  "pin line, endless": { args: "verify", input: endless, code: 2, says: /32 MiB/ },
  "log line, under": { args: "drain --resume", input: padded(CHECKPOINT), code: 0, says: /^$/ },
  "log line, endless": { args: "drain --resume", input: endless, code: 2, says: /32 MiB/ },
  "pins, at the limit": {
    args: "verify",
    input: `yes '${PIN}' | head -n ${MAX_PINS}`,
    code: 0,
    says: /10,000 pins checked/,
  },
  "pins, endless": { args: "verify", input: `yes '${PIN}'`, code: 2, says: /limit of 10,000 pins/ },
  "60 files of 10,000 pins": {
    setUp: `for n in {1..60}; do yes '${PIN}' | head -n ${MAX_PINS} >$n.lock; done`,
    args: "verify *.lock",
    code: 2,
    says: /limit of (10,000 pins|32 MiB)/,
  },
  "40 MB of comments": {
    setUp: `{ echo '${PIN}'; yes '#' | head -c 40000000; } >a.lock`,
    args: "verify a.lock",
    code: 2,
    says: /limit of 32 MiB/,
  },
  "30 MB of comments": {
    setUp: `{ echo '${PIN}'; yes '#' | head -c 30000000; } >a.lock`,
    args: "verify a.lock",
    code: 2,
    says: /limit of 200,000 lines/,
  },
  "files, at the limit": {
    setUp: files(MAX_PIN_FILES.read),
    args: "verify .",
    code: 0,
    says: /10,000 pins checked/,
  },
  "files, far over": {
    setUp: files(5 * MAX_PIN_FILES.read),
    args: "verify .",
    code: 2,
    says: /limit of 10,000 files/,
  },
  "files to write, far over": {
    setUp: files(MAX_PIN_FILES.read),
    args: "pin --refresh .",
    code: 2,
    says: /limit of 200 files/,
  },
  "event, under": { args: "hook", input: padded(EVENT), code: 0, says: /^$/ },
  "event, endless": { args: "hook", input: endless, code: 2, says: /32 MiB/ },
  "reply, nested": { args: "whoami", reply: ["nested", NESTING], code: 1, says: /500 levels/ },
  "pin file, nested": { setUp: `{ ${nested}; } >a.lock`, args: "verify a.lock", code: 2, says: /500 levels/ },
  "event, nested": { args: "hook", input: nested, code: 2, says: /500 levels/ },
  "MCP line, nested": { args: "mcp", input: nested, code: 0, says: /500 levels/ },
};

export async function soakLimits({ command, env }: Program): Promise<string> {
  await using plain = new PlainEndpoint();
  const worst = { ms: 0, mib: 0 };
  for (const [name, { setUp = "true", input = "true", reply, ...trial }] of Object.entries(TRIALS)) {
    const home = await emptyFolder(join(env.HOME, "trial"));
    await run(["bash", "-c", setUp], { cwd: home });
    await using server = reply &&
      Deno.serve(ON_LOOPBACK, async (request) => paddedReply(await request.json(), reply));
    // exec, so that the process that is measured is the program.
    const { code, stdout, stderr, ms, peakMiB } = await finish({
      command: ["bash", "-c", `exec "$@" ${trial.args} < <(exec 2>/dev/null; ${input})`, "bash", ...command],
      env: { ...env, HOME: home, ...(server ? settingsFor(server.addr.port, { token: TOKEN }) : plain.env) },
    });
    assert.equal(code, trial.code, `${name}: ${stderr}`);
    assert.ok(trial.says.test(stdout + stderr), `${name}: it printed ${(stdout + stderr).slice(0, 300)}`);
    assert.ok(ms <= CAP.ms && peakMiB <= CAP.mib, `${name} took ${ms} ms and ${peakMiB} MiB`);
    worst.ms = Math.max(worst.ms, ms);
    worst.mib = Math.max(worst.mib, peakMiB);
  }
  return `At worst ${seconds(worst.ms)} and ${rounded(worst.mib)} MiB`;
}

function paddedReply({ id }: { id: number }, [type, padding]: NonNullable<Trial["reply"]>): Response {
  function* parts(): Generator<string> {
    if (type === "nested") return yield "[".repeat(padding) + "]".repeat(padding);
    const start =
      `{"jsonrpc":"2.0","id":${id},"result":{"structuredContent":{"org_id":"org_load","scopes":[],"padding":"`;
    yield type === "stream" ? `data: ${start}` : start;
    for (let left = padding; left > 0; left -= 65_536) yield "x".repeat(Math.min(left, 65_536));
    yield `"}}}\n\n`;
  }
  const headers = { "content-type": type === "stream" ? "text/event-stream" : "application/json" };
  return new Response(ReadableStream.from(parts()).pipeThrough(new TextEncoderStream()), { headers });
}
