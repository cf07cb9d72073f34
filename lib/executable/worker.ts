/** The program inside the executable. */
import { processIo } from "../cli/io.ts";
import { main } from "../cli/main.ts";
import { runInWorker } from "./worker_protocol.ts";

runInWorker((files) => main(Deno.args, processIo(files)));
