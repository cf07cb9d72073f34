/** The gate's report as a line of JSON per pin. */
import { safeJson } from "../../support/text.ts";
import type { GateReport } from "./check_pins.ts";

export function jsonReport({ pins }: GateReport): string {
  return pins.map(({ check, file, line }) => {
    if (check.state !== "error") return `${safeJson({ ...check, file, line })}\n`;
    const { code, message, hint, retryable, status } = check.error;
    return `${safeJson({ ...check, error: { code, message, hint, retryable, status }, file, line })}\n`;
  }).join("");
}
