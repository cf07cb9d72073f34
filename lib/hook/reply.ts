/** Decides what a coding agent's event gets. */
import { resolve } from "node:path";
import { isBlocking } from "../pins/check.ts";
import type { AgentEvent } from "./event.ts";
import { acceptsAnswers } from "./guard.ts";
import { START_EVENT } from "./hosts.ts";
import { blockedByPins, briefing, pinFileEdit, RENEWAL_BLOCKED, uncheckedNotice } from "./messages.ts";
import { governs, type Project } from "./project.ts";
import { type RecordAccess, survey } from "./survey.ts";

/** With neither, the host goes on as it would have. An explicit "allow" would skip its own permission prompt. */
export interface Reply {
  /** The reason to block, for the model. */
  block?: string;
  /** JSON for the host. */
  output?: object;
}

export async function replyTo(event: AgentEvent, project: Project, record: RecordAccess): Promise<Reply> {
  const check = (sources = project.sources) => survey(sources, project.root, record);
  switch (event.kind) {
    case "start": {
      const found = await check();
      const hookSpecificOutput = { hookEventName: START_EVENT, additionalContext: briefing(found) };
      return { output: { hookSpecificOutput, systemMessage: uncheckedNotice(found) } };
    }
    case "edit": {
      const paths = event.paths.map((path) => resolve(event.cwd ?? ".", path));
      const pinFile = paths.find(project.isPinFile);
      if (pinFile) return { block: pinFileEdit(pinFile) };
      const found = await check(
        project.sources.filter((source) => paths.some((path) => governs(source, path))),
      );
      if (found.decisions.some(({ check }) => isBlocking(check))) {
        return { block: blockedByPins("edit", found) };
      }
      // An edit ships nothing, so a failure need not stop the work.
      return found.errors.length > 0 ? { output: { systemMessage: uncheckedNotice(found) } } : {};
    }
    case "command": {
      if (acceptsAnswers(event.command)) return { block: RENEWAL_BLOCKED };
      const found = await check();
      const allStand = found.errors.length === 0 &&
        found.decisions.every(({ check }) => check.state === "stands");
      return allStand ? {} : { block: blockedByPins("command", found) };
    }
    case "other":
      return {};
  }
}
