// Replaces the program behind the real cli.ts, through from_source.json.
import { runProbe } from "./attempts.js";

export async function runConfined() {
  await runProbe();
  return 0;
}
