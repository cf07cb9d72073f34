import * as z from "zod";
import { resolveAddress } from "../../settings/address.ts";
import { redactorFor } from "../../client/http/redact.ts";
import { replyTimeOf } from "../../client/http/reply_time.ts";
import { resolveToken } from "../../client/token.ts";
import { HOSTED_URL, READ_SCOPE, TOKEN_VARIABLE } from "../../settings/names.ts";
import { TOOLS } from "../../record/tools.ts";
import type { Identity } from "../../record/types.ts";
import { asFailure, type DecisionscopeError, type ErrorCode } from "../../support/errors.ts";
import { EXIT } from "../../support/exit_codes.ts";
import { count, excerpt, oneLine } from "../../support/text.ts";
import { type Context, defineCommand } from "../context/command.ts";
import { FLAG_HINTS } from "../context/connection.ts";
import { createLayout, type Style } from "../render/layout.ts";
import { describeFileAccess, describeGitAccess, describePermissions } from "../render/permissions.ts";

type State = "ok" | "FAIL" | "warn" | "skip" | "info";
type Finding = [State, text: string];
type Outcome<T> = { value: T; error?: undefined } | { value?: undefined; error: DecisionscopeError };

const STYLES: Record<State, Style> = { ok: "green", FAIL: "red", warn: "yellow", skip: "dim", info: "dim" };
const MAX_CLOCK_SKEW_SECONDS = 30;
const TOOL_NAMES = Object.keys(TOOLS);
const SKIPPED: Finding = ["skip", "Not checked, because of a failure above"];
const TOKEN_REFUSED: ErrorCode[] = ["unauthorized", "forbidden"];
/** Failures that show that an MCP endpoint is there. */
const ANSWERED: ErrorCode[] = [...TOKEN_REFUSED, "tool_error", "protocol_error", "record_unavailable"];

export default defineCommand({
  summary: "Check the setup, and say how to fix it",
  details: "It checks the address, the token's form, the connection, the token's organization and scope, " +
    "and the endpoint's tools, and shows the current permissions. It exits 1 if any check fails. " +
    "It also warns if the record's clock and this machine's disagree.",
  examples: [""],
  flags: z.object({}),

  async run(_, context) {
    const { io, options, prepared } = context;
    const address = await attempt(() => resolveAddress(options, FLAG_HINTS));
    const token = await attempt(() => resolveToken(options.token, FLAG_HINTS));
    const findings: Record<string, Finding> = {
      address: address.error ? failed(address.error) : ["ok", describeAddress(address.value, token.value)],
      token: token.error ? failed(token.error) : ["ok", "Well formed"],
      connection: SKIPPED,
      organization: SKIPPED,
      scope: SKIPPED,
      tools: SKIPPED,
      ...(address.value && token.value && await examineEndpoint(context)),
      permissions: ["info", describePermissions(address.value)],
      files: ["info", describeFileAccess(prepared.fileAccess)],
      git: ["info", describeGitAccess(prepared.fileAccess)],
    };

    const layout = await createLayout(io.stdout);
    const lines = Object.entries(findings).map(([check, [state, text]]) =>
      layout.heading(text, { lead: `${state.padEnd(6)}${check.padEnd(14)}`, leadStyle: STYLES[state] })
    );
    await io.stdout.write(lines.join(""));
    return Object.values(findings).some(([state]) => state === "FAIL") ? EXIT.failed : EXIT.ok;
  },
});

async function examineEndpoint({ client, endpoint }: Context): Promise<Record<string, Finding>> {
  const identity = await attempt(() => client().whoami());
  const { error } = identity;
  if (error && (!ANSWERED.includes(error.code) || error.fromGateway)) {
    return { connection: failed(error) };
  }
  if (error && TOKEN_REFUSED.includes(error.code)) {
    const check = error.code === "forbidden" ? "scope" : "organization";
    return { connection: ["ok", `Reached in ${Math.round(identity.ms)} ms`], [check]: failed(error) };
  }

  const tools = await attempt(() => endpoint().listToolNames());
  const { version, sessionId } = endpoint().dialect;
  // The first call also pays for connecting and negotiating.
  const roundTripMs = Math.round(Math.min(identity.ms, tools.ms));
  return {
    connection: [
      "ok",
      `MCP ${excerpt(version)}, ${sessionId ? "with a" : "no"} session, round trip ${roundTripMs} ms`,
    ],
    ...(error
      ? { organization: failed(error) }
      : { ...checkIdentity(identity.value), ...checkClock(identity.value) }),
    tools: tools.error ? failed(tools.error) : checkTools(tools.value),
  };
}

function checkIdentity({ org_id, scopes }: Identity): Record<string, Finding> {
  const has = excerpt(scopes.join(", ")) || "no scope";
  return {
    organization: ["ok", excerpt(org_id)],
    scope: scopes.includes(READ_SCOPE)
      ? ["ok", has]
      : ["FAIL", `The token has ${has}. Set ${TOKEN_VARIABLE} to one with the scope ${READ_SCOPE}`],
  };
}

function checkClock(result: object): Record<string, Finding> {
  const reply = replyTimeOf(result);
  if (!reply) return {};
  const ownTime = Date.now() - (performance.now() - reply.receivedAt);
  // A Date header is rounded down to a second.
  const skew = reply.date / 1000 - Math.floor(ownTime / 1000);
  if (Math.abs(skew) <= MAX_CLOCK_SKEW_SECONDS) return {};
  const gap = `${count(Math.abs(skew), "second")} ${skew < 0 ? "behind" : "ahead of"}`;
  const effect = "mirror and drain go by the record's Date header, so a slow one delays them";
  return { clock: ["warn", `The record's clock is ${gap} this machine's. Check both: ${effect}`] };
}

function checkTools(listed: unknown[]): Finding {
  const missing = TOOL_NAMES.filter((name) => !listed.includes(name));
  if (missing.length === 0) return ["ok", TOOL_NAMES.join(", ")];
  return ["FAIL", `The endpoint does not list ${missing.join(", ")}. Ask its operator to upgrade it`];
}

function describeAddress(url: URL, token: string | undefined): string {
  if (url.href === HOSTED_URL) return `${HOSTED_URL} (the hosted service)`;
  // With no token to search for, the path might reveal one.
  return token ? redactorFor(token)(url.origin + url.pathname) : url.origin;
}

function failed({ message, hint }: DecisionscopeError): Finding {
  return ["FAIL", `${oneLine(message)}. ${hint}`];
}

async function attempt<T>(work: () => T | Promise<T>): Promise<Outcome<T> & { ms: number }> {
  const began = performance.now();
  try {
    return { value: await work(), ms: performance.now() - began };
  } catch (error) {
    return { error: asFailure(error), ms: performance.now() - began };
  }
}
