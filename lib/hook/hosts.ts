/** Everything that differs between coding agents. Their names do not clash, so an event need not say who sent it. */

/** Where a tool's input has what the hook needs. */
export type ToolRule =
  | { kind: "command"; field: string; isOptional?: boolean }
  | { kind: "edit"; field: string; isPatch?: boolean };

const SHELL = { kind: "command", field: "command" } as const;
const EDIT: ToolRule = { kind: "edit", field: "file_path" };

export const START_EVENT = "SessionStart";

const HOSTS: Record<string, { beforeTool: string; tools: Record<string, ToolRule> }> = {
  "Claude Code": {
    beforeTool: "PreToolUse",
    tools: {
      Bash: SHELL,
      PowerShell: SHELL,
      // It can also watch a WebSocket, which runs no command.
      Monitor: { ...SHELL, isOptional: true },
      Edit: EDIT,
      Write: EDIT,
      NotebookEdit: { kind: "edit", field: "notebook_path" },
    },
  },
  "Codex": {
    beforeTool: "PreToolUse",
    tools: { Bash: SHELL, apply_patch: { kind: "edit", field: "command", isPatch: true } },
  },
  "Gemini CLI": {
    beforeTool: "BeforeTool",
    tools: { run_shell_command: SHELL, write_file: EDIT, replace: EDIT },
  },
  // It also runs the hooks in Claude Code's settings.
  "Copilot CLI": {
    beforeTool: "PreToolUse",
    tools: { edit: { kind: "edit", field: "path" }, create: { kind: "edit", field: "path" } },
  },
};

export function isBeforeTool(event: string): boolean {
  return Object.values(HOSTS).some(({ beforeTool }) => beforeTool === event);
}

export function ruleFor(tool: string): ToolRule | undefined {
  return Object.values(HOSTS).find(({ tools }) => Object.hasOwn(tools, tool))?.tools[tool];
}
