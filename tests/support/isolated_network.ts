import assert from "node:assert/strict";
import { BASE_ENV } from "./process.ts";

/**
 * Runs a Deno script in a new network that has only loopback. The script prints a greeting when it is ready, and
 * exits when its stdin ends. `enter` runs another command in that network.
 */
export async function startInIsolatedNetwork(script, ...args) {
  const child = new Deno.Command("unshare", {
    args: [
      "--net",
      "sh",
      "-ec",
      'ip link set lo up; exec "$@"',
      "sh",
      Deno.execPath(),
      "run",
      "-A",
      script,
      ...args,
    ],
    env: BASE_ENV,
    clearEnv: true,
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const stdout = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  const { value: greeting } = await stdout.read();
  await stdout.cancel();
  assert.ok(greeting, "Cannot serve a record in a new network: this needs root, unshare and ip");
  return {
    greeting,
    enter: ["nsenter", `--net=/proc/${child.pid}/ns/net`],
    async [Symbol.asyncDispose]() {
      await child.stdin.close();
      await child.status;
    },
  };
}
