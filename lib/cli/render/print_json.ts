import { EXIT } from "../../support/exit_codes.ts";
import { safeJson } from "../../support/text.ts";
import type { Io } from "../context/io.ts";

export async function printJson(io: Io, result: unknown): Promise<number> {
  await io.stdout.write(`${safeJson(result, 2)}\n`);
  return EXIT.ok;
}
