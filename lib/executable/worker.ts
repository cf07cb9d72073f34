/** The program inside the executable. */
import { runInWorker } from "./worker_protocol.ts";

runInWorker(async (prepared) => (await import("../cli/process.ts")).runConfined(prepared));
