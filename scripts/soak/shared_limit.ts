import { join } from "node:path";
import { PlainEndpoint } from "../../tooling/load/endpoint.ts";
import { checkAllStand, writePins } from "../../tooling/load/pin_files.ts";
import { finish, type Program } from "../../tooling/load/processes.ts";
import { rateLimiter } from "../../tooling/load/rate_limiter.ts";

const JOBS = 20;
const PINS = 25;

/** Jobs that know nothing of each other share one rate limit, and all pass. */
export async function soakSharedLimit({ command, env }: Program): Promise<string> {
  await writePins(join(env.HOME, "shared.lock"), PINS);

  async function runJobs(saysWhen: boolean): Promise<string> {
    await using endpoint = new PlainEndpoint();
    endpoint.refuse = rateLimiter({ perSecond: 10, saysWhen });
    const job = { command: [...command, "verify", "shared.lock"], env: { ...env, ...endpoint.env } };
    const jobs = await Promise.all(Array.from({ length: JOBS }, () => finish(job)));
    for (const finished of jobs) checkAllStand(finished, PINS);
    const { requests, busyMs } = endpoint.takeTraffic();
    return `${Math.round(busyMs / 1000)} s and ${requests} requests ${
      saysWhen ? "with" : "without"
    } \`Retry-After\``;
  }
  return `All passed, in ${(await Promise.all([runJobs(true), runJobs(false)])).join(", and ")}`;
}
