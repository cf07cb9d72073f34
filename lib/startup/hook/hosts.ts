/** What the coding agents call their events and tools. Their names do not clash, so an event need not say who sent it. */

/** Cursor's names are the ones in lower case. */
export const START_EVENTS = ["SessionStart", "SubagentStart", "sessionStart"];
export const BEFORE_TOOL_EVENTS = ["PreToolUse", "BeforeTool", "preToolUse"];
export const AFTER_TOOL_EVENTS = [
  "PostToolUse",
  "PostToolUseFailure",
  "AfterTool",
  "postToolUse",
  "postToolUseFailure",
];

/** These must have a command. Any other tool counts as a shell if it has one. */
export const SHELL_TOOLS = ["Bash", "PowerShell", "Shell", "run_shell_command", "run_in_terminal"];
/** The fields of a shell tool's input that can name the folder that it runs in. */
export const FOLDER_FIELDS = ["dir_path", "workdir", "working_directory", "workspaceFolder", "cwd"];

export const EDIT_TOOLS = [
  // Claude Code. Copilot CLI and Cursor send the first two as well.
  ["Edit", "Write", "MultiEdit", "NotebookEdit"],
  // Codex, and VS Code.
  ["apply_patch"],
  // Gemini CLI.
  ["write_file", "replace"],
  // Copilot CLI's own names.
  ["edit", "create"],
  // Cursor's own names.
  ["Delete", "StrReplace", "ApplyPatch"],
  // VS Code.
  [
    "create_file",
    "insert_edit_into_file",
    "replace_string_in_file",
    "multi_replace_string_in_file",
    "edit_notebook_file",
  ],
].flat();
export const PATH_FIELDS = ["file_path", "filePath", "path", "notebook_path"];
export const PATCH_FIELDS = ["command", "input", "patch"];

/** Gemini CLI's tools, which correct a path after the hook has run. Both drop a leading @. */
export const CORRECTING_TOOLS = ["write_file", "replace"];
/** This one also looks for a relative path in other folders. */
export const SEARCHING_TOOL = "replace";

/** What a reply depends on. Copilot CLI uses Claude Code's names for its events, but adds a timestamp. */
export interface Sender {
  eventName: string;
  hasTimestamp: boolean;
}
