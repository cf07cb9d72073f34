/** Reads a coding agent's event. One that cannot be understood is an error, since it may be a deploy. */
import { resolveTyped } from "../../support/paths.ts";
import { readAtMost, type Reader } from "../../support/bytes.ts";
import { type DecisionscopeError, invalidArgument } from "../../support/errors.ts";
import { type Fields, isFields, isNestedTooDeeply, parseJson, TOO_DEEP } from "../../support/json.ts";
import {
  MAX_EDITED_FILES,
  MAX_MESSAGE_BYTES,
  MAX_MESSAGE_SIZE,
  MAX_PATH_CHARACTERS,
} from "../../support/limits.ts";
import { count } from "../../support/text.ts";
import {
  AFTER_TOOL_EVENTS,
  BEFORE_TOOL_EVENTS,
  EDIT_TOOLS,
  FOLDER_FIELDS,
  PATCH_FIELDS,
  PATH_FIELDS,
  type Sender,
  SHELL_TOOLS,
  START_EVENTS,
} from "./hosts.ts";

type Action =
  | { kind: "start" | "other" }
  /** `toolFolder` is where the tool runs it, if the tool says. */
  | { kind: "command" | "finished command"; command: string; toolFolder?: string }
  | { kind: "edit"; tool: string; paths: string[] };

/** `folders` are absolute. The first is where the agent works, and any others are the rest of its workspace. */
export type AgentEvent = Action & Sender & { folders: string[] };

const PATCHED_FILE = /^[ \t]*\*\*\* (?:Add File|Update File|Delete File|Move to): *(\S.*)/gm;

/** `ownFolder` counts only if the event names no folder. */
export async function readEvent(
  input: Reader,
  ownFolder: string,
  onAfterTool?: () => void,
): Promise<AgentEvent> {
  const bytes = await readAtMost(input, MAX_MESSAGE_BYTES);
  if (!bytes) throw badEvent(`is larger than the limit of ${MAX_MESSAGE_SIZE}`);
  const text = new TextDecoder().decode(bytes);
  const event = parseJson(text);
  if (event === undefined && isNestedTooDeeply(text)) throw badEvent(TOO_DEEP);
  if (!isFields(event)) throw badEvent(text.trim() ? "is not a JSON object" : "is empty");

  const eventName = requiredText(event, "hook_event_name");
  if (AFTER_TOOL_EVENTS.includes(eventName)) onAfterTool?.();
  const folders = [[event.cwd], [event.workspace_roots].flat(), [ownFolder]]
    .map((candidates) => candidates.filter(isText)).find(({ length }) => length > 0)!;
  return {
    ...actionOf(eventName, event),
    eventName,
    hasTimestamp: "timestamp" in event,
    folders: folders.map((folder) => resolveTyped(ownFolder, checkedPath(folder))),
  };
}

function actionOf(eventName: string, event: Fields): Action {
  if (START_EVENTS.includes(eventName)) return { kind: "start" };
  const isAfter = AFTER_TOOL_EVENTS.includes(eventName);
  if (!isAfter && !BEFORE_TOOL_EVENTS.includes(eventName)) return { kind: "other" };

  const tool = isAfter ? "" : requiredText(event, "tool_name");
  // With a GPT model, Copilot CLI sends a patch as the whole input.
  const input = isFields(event.tool_input) ? event.tool_input : { patch: event.tool_input };
  if (EDIT_TOOLS.includes(tool)) return { kind: "edit", tool, paths: editedPaths(input).map(checkedPath) };

  const command = commandIn(input);
  if (!command && SHELL_TOOLS.includes(tool)) throw badEvent("has no text in its field command");
  const [toolFolder] = textsAt(input, FOLDER_FIELDS).map(checkedPath);
  return command
    ? { kind: isAfter ? "finished command" : "command", command, toolFolder }
    : { kind: "other" };
}

/** A command may be a list of words. VS Code keeps a task's command and its arguments in `task`. */
function commandIn(input: Fields): string {
  const { command, args } = isFields(input.task) ? input.task : input;
  return command ? [command, args].flat().filter(isText).join(" ") : "";
}

function editedPaths(input: Fields): string[] {
  // VS Code can make several replacements in one call.
  const paths = [input, input.replacements].flat().filter(isFields).flatMap((edit) =>
    textsAt(edit, PATH_FIELDS)
  );
  const patched = textsAt(input, PATCH_FIELDS)
    .flatMap((patch) => Array.from(patch.matchAll(PATCHED_FILE), ([, path]) => path.trim()));
  if (paths.length + patched.length === 0) throw badEvent("is an edit that names no file");
  const distinct = [...new Set([...paths, ...patched])];
  if (distinct.length <= MAX_EDITED_FILES) return distinct;
  throw badEvent(`edits more than the limit of ${count(MAX_EDITED_FILES, "file")}`);
}

function checkedPath(path: string): string {
  if (path.length <= MAX_PATH_CHARACTERS) return path;
  throw badEvent(`has a path that is longer than the limit of ${count(MAX_PATH_CHARACTERS, "character")}`);
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}

function textsAt(fields: Fields, keys: string[]): string[] {
  return keys.map((key) => fields[key]).filter(isText);
}

function requiredText(fields: Fields, key: string): string {
  const value = fields[key];
  if (isText(value)) return value;
  throw badEvent(`has no text in its field ${key}`);
}

export function badEvent(problem: string): DecisionscopeError {
  return invalidArgument(
    `The event on stdin ${problem}`,
    "A coding agent runs this command, and sends its event as JSON. See decisionscope hook --help",
  );
}
