import { homedir } from "node:os";
import { tryOrUndefined } from "../support/paths.ts";

export function mayFindHome(): boolean {
  return Deno.permissions.querySync({ name: "sys", kind: "homedir" }).state === "granted";
}

/** Undefined if the user has none, or Deno does not allow asking. */
export function userHome(): string | undefined {
  return mayFindHome() && tryOrUndefined(homedir) || undefined;
}
