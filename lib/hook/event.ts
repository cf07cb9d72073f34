/** Reads a coding agent's event. One that cannot be understood is an error, since it may be a deploy. */
import { concatenate } from "../support/bytes.ts";
import { type DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { isFields, parseJson } from "../support/json.ts";
import { MAX_MESSAGE_BYTES, MAX_MESSAGE_SIZE } from "../support/limits.ts";
import type { Reader } from "../support/lines.ts";
import { isBeforeTool, ruleFor, START_EVENT } from "./hosts.ts";

export type AgentEvent =
  | { kind: "start" | "other" }
  | { kind: "command"; command: string }
  /** Relative paths start at `cwd`, if the host gave one. */
  | { kind: "edit"; paths: string[]; cwd?: string };

const PATCHED_FILE = /^[^\S\n]*\*\*\* (?:Add File|Update File|Delete File|Move to): *(\S.*)/gm;

export async function readEvent(input: Reader): Promise<AgentEvent> {
  const chunks = [];
  const buffer = new Uint8Array(64 * 1024);
  for (let size = 0, length; (length = await input.read(buffer)) !== null;) {
    if ((size += length) > MAX_MESSAGE_BYTES) {
      throw badEvent(`is larger than the limit of ${MAX_MESSAGE_SIZE}`);
    }
    chunks.push(buffer.slice(0, length));
  }
  return parseEvent(new TextDecoder().decode(concatenate(chunks)));
}

function parseEvent(text: string): AgentEvent {
  const event = parseJson(text);
  if (!isFields(event)) throw badEvent(text.trim() ? "is not a JSON object" : "is empty");
  const name = textAt(event, "hook_event_name");
  if (name === START_EVENT) return { kind: "start" };
  const rule = isBeforeTool(name) ? ruleFor(textAt(event, "tool_name")) : undefined;
  if (!rule) return { kind: "other" };
  const isAbsent = isFields(event.tool_input) && !(rule.field in event.tool_input);
  if (rule.kind === "command" && rule.isOptional && isAbsent) return { kind: "other" };

  const input = textAt(event.tool_input, rule.field);
  if (rule.kind === "command") return { kind: "command", command: input };
  const paths = rule.isPatch ? Array.from(input.matchAll(PATCHED_FILE), ([, path]) => path.trim()) : [input];
  return { kind: "edit", paths, cwd: typeof event.cwd === "string" ? event.cwd : undefined };
}

function textAt(fields: unknown, key: string): string {
  const value = isFields(fields) && fields[key];
  if (typeof value === "string" && value) return value;
  throw badEvent(`has no text in its field ${key}`);
}

export function badEvent(problem: string): DecisionscopeError {
  return invalidArgument(
    `The event on stdin ${problem}`,
    "A coding agent runs this command, and sends its event as JSON. See decisionscope hook --help",
  );
}
