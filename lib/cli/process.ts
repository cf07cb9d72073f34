/** Where confined code begins. Only from here on may third-party code load. */
import type { PreparedRun } from "../startup/prepare.ts";
import { processIo } from "./context/io.ts";
import { main } from "./main.ts";

export function runConfined(prepared: PreparedRun): Promise<number> {
  return main(prepared, processIo(prepared));
}
