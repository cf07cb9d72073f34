/** Every command, by its job, in the order of the help. A command's code loads only when it is needed. */
import type { Command } from "./context/command.ts";

type Loaders = Record<string, () => Promise<{ default: Command }>>;

export const COMMAND_GROUPS: Record<string, Loaders> = {
  "Ask": {
    ask: () => import("./commands/ask.ts"),
    query_decision: () => import("./commands/query_decision.ts"),
  },
  "Gate": {
    pin: () => import("./commands/pin.ts"),
    verify: () => import("./commands/verify.ts"),
  },
  "Follow": {
    list: () => import("./commands/list.ts"),
    mirror: () => import("./commands/mirror.ts"),
    drain: () => import("./commands/drain.ts"),
    watch: () => import("./commands/watch.ts"),
    list_decision_changes: () => import("./commands/list_decision_changes.ts"),
  },
  "Agents": {
    hook: () => import("./commands/hook.ts"),
    mcp: () => import("./commands/mcp.ts"),
  },
  "Set up": {
    doctor: () => import("./commands/doctor.ts"),
    whoami: () => import("./commands/whoami.ts"),
    completions: () => import("./commands/completions.ts"),
  },
};

export const COMMANDS: Loaders = Object.assign({}, ...Object.values(COMMAND_GROUPS));

export async function allCommands(): Promise<Record<string, Command>> {
  const loading = Object.entries(COMMANDS).map(async ([name, load]) => [name, (await load()).default]);
  return Object.fromEntries(await Promise.all(loading));
}
