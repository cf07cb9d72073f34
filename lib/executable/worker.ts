/** The program inside the executable. */
import { processIo } from "../cli/context/io.ts";
import { runInWorker } from "./worker_protocol.ts";

runInWorker(async (prepared) => {
  // Only now may third-party code load.
  const { main } = await import("../cli/main.ts");
  return main(prepared, processIo(prepared));
});
