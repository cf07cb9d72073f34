/** A coding agent's events, and a repository to send them in. */
import assert from "node:assert/strict";
import { pin2Of, recordWith, replacing } from "./pins.ts";
import { exits } from "./process.ts";
import { repositoryWith } from "./repository.ts";
import { found, toLines } from "./samples.ts";
import { status } from "./scripted.ts";

export const RESULTS = {
  billing: replacing(found.answer, { answer: "Stop billing." }),
  held: { status: "blocked" },
  down: () => status(503),
};
export const START = { hook_event_name: "SessionStart" };
export const before = (tool_name, tool_input) => ({ hook_event_name: "PreToolUse", tool_name, tool_input });
export const shell = (command) => before("Bash", { command });
export const edit = (file_path) => before("Edit", { file_path });
export const pins = (...questions) => toLines(questions.map((question) => pin2Of(question)));

export function project(files = {}, results = {}) {
  const folder = repositoryWith({
    "decisions.lock": pins("root"),
    "services/search/decisions.lock": pins("search"),
    ...files,
  });
  const record = recordWith({ ...RESULTS, ...results });
  const hook = (event, { args = [], ...scene } = {}) =>
    folder.run(["hook", ...args], {
      record,
      stdin: JSON.stringify({ cwd: folder.path, ...event }),
      ...scene,
    });
  const asked = () => record.seen.splice(0).flatMap(({ params }) => params.arguments.question ?? []).sort();
  return { ...folder, record, hook, asked };
}
export const BILLING = { "services/billing/decisions.lock": pins("billing") };
export const allows = (printed) => assert.deepEqual([exits(printed, 0).stdout, printed.stderr], ["", ""]);
export const contextOf = (printed) =>
  JSON.parse(exits(printed, 0).stdout).hookSpecificOutput.additionalContext;
