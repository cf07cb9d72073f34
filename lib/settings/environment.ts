/** Reads settings as they arrive from shells, env files and MCP hosts. */
import { TOKEN_VARIABLE, URL_VARIABLE } from "./names.ts";
import { isPermissionError, notAllowed } from "../support/errors.ts";

const runtime = globalThis as { Deno?: typeof Deno; process?: { env: Record<string, string | undefined> } };

export function readVariable(name: string): string | undefined {
  try {
    return runtime.Deno ? runtime.Deno.env.get(name) : runtime.process?.env[name];
  } catch (error) {
    if (!isPermissionError(error)) throw error;
    const hint = `Add --allow-env=${TOKEN_VARIABLE},${URL_VARIABLE} to the deno command`;
    throw notAllowed(`reading ${name}`, hint);
  }
}

export function unquote(setting: string): string {
  return setting.trim().replace(/^(["'])(.*)\1$/s, "$2").trim();
}

export function isPlaceholder(setting: string): boolean {
  return /^(<.*>|\$\{.*\}|\$?\{\{.*\}\})$/s.test(setting);
}
