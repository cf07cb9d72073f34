import { join } from "node:path";
import { PlainEndpoint } from "../load/endpoint.ts";
import { checkAllStand, standingPins, writePins } from "../load/pin_files.ts";
import { finish, type Program } from "../load/processes.ts";
import { rateLimiter } from "../load/rate_limiter.ts";
import { seconds } from "../load/report.ts";

const JOBS = 20;
const PINS = 25;

/** Jobs that know nothing of each other share one rate limit, and all pass, with `Retry-After` or without. */
export async function soakSharedLimit({ command, env }: Program): Promise<string> {
  await writePins(join(env.HOME, "shared.lock"), standingPins(PINS));

  async function runJobs(saysWhen: boolean): Promise<number> {
    await using endpoint = new PlainEndpoint();
    endpoint.refuse = rateLimiter({ perSecond: 10, saysWhen });
    const job = { command: [...command, "verify", "shared.lock"], env: { ...env, ...endpoint.env } };
    const jobs = await Promise.all(Array.from({ length: JOBS }, () => finish(job)));
    for (const finished of jobs) checkAllStand(finished, PINS);
    return endpoint.takeTraffic().busyMs;
  }
  return `All passed within ${seconds(Math.max(...await Promise.all([runJobs(true), runJobs(false)])))}`;
}
