/** Every command, in the order of the help. A command's code loads only when it is needed. */
import type { Command } from "./command.ts";

export const COMMANDS: Record<string, () => Promise<{ default: Command }>> = {
  ask: () => import("./commands/ask.ts"),
  pin: () => import("./commands/pin.ts"),
  verify: () => import("./commands/verify.ts"),
  list: () => import("./commands/list.ts"),
  mirror: () => import("./commands/mirror.ts"),
  drain: () => import("./commands/drain.ts"),
  watch: () => import("./commands/watch.ts"),
  query_decision: () => import("./commands/query_decision.ts"),
  list_decision_changes: () => import("./commands/list_decision_changes.ts"),
  whoami: () => import("./commands/whoami.ts"),
  hook: () => import("./commands/hook.ts"),
  mcp: () => import("./commands/mcp.ts"),
  doctor: () => import("./commands/doctor.ts"),
  completions: () => import("./commands/completions.ts"),
};

export async function allCommands(): Promise<Record<string, Command>> {
  const loading = Object.entries(COMMANDS).map(async ([name, load]) => [name, (await load()).default]);
  return Object.fromEntries(await Promise.all(loading));
}
