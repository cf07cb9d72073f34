/** An endpoint that is a function: the test says what each request gets. */
import assert from "node:assert/strict";
import { rpcResult, toolResult } from "../../lib/testing/replies.ts";
import { createClient, DecisionscopeError } from "../../mod.ts";
import { TOKEN } from "./samples.ts";

export const answer = ({ id }, payload) => rpcResult(id, toolResult(payload));
export const status = (status, headers = {}, body = "") => new Response(body, { status, headers });
export const never = () => new Promise(() => {});

export function scripted(respond, options = {}) {
  const seen = [];
  const settings = {
    token: TOKEN,
    url: "https://record.test/api/mcp",
    async fetch(url, init) {
      const request = {
        n: seen.length + 1,
        url,
        init,
        headers: init.headers,
        ...JSON.parse(init.body ?? "{}"),
      };
      seen.push(request);
      return await respond(request);
    },
    ...options,
  };
  return { ...settings, seen, client: createClient({ retries: 0, ...settings }) };
}

export function streamed(
  chunks,
  { type = "text/event-stream", staysOpen = false, onCancel = () => {} } = {},
) {
  const body = new ReadableStream({
    start(controller) {
      for (const chunk of chunks) {
        controller.enqueue(typeof chunk === "string" ? new TextEncoder().encode(chunk) : chunk);
      }
      if (!staysOpen) controller.close();
    },
    cancel: onCancel,
  });
  return new Response(body, { headers: { "content-type": type } });
}

/** The error that `work` fails with, once it is seen to be ours, with this code and a remedy. */
export async function failure(work, code, says = /\S/) {
  const outcome = await Promise.resolve().then(() => typeof work === "function" ? work() : work).catch((
    error,
  ) => error);
  assert.ok(outcome instanceof DecisionscopeError, `wanted a failure, got ${Deno.inspect(outcome)}`);
  assert.equal(outcome.code, code, outcome.message);
  assert.match(outcome.hint, /\S/);
  assert.match(`${outcome.message}\n${outcome.hint}`, says);
  return outcome;
}
