/** The program inside the executable. It posts its exit code: `Deno.exit` in a worker would lose it. */
import { processIo } from "../cli/io.ts";
import { main } from "../cli/main.ts";
import { reportCrashesWithoutDetails } from "./crash_handler.ts";

const worker = self as unknown as Worker;
reportCrashesWithoutDetails(worker);
worker.postMessage(await main(Deno.args, processIo()));
