/** Whether a run may continue a log. Each error here prevents a gap or a duplicate in that log. */
import { DecisionscopeError, invalidArgument } from "../support/errors.ts";
import { oneLine, quote } from "../support/text.ts";
import type { LogEnd } from "./end.ts";
import { sortedFilter } from "./format.ts";

export function checkFilter({ checkpoint }: LogEnd, status: string[] | undefined): void {
  const [kept, asked] = [checkpoint.status, status].map(sortedFilter)
    .map((filter) => filter ? `--status ${oneLine(filter.join(","))}` : "no --status");
  if (kept === asked) return;
  throw invalidArgument(
    `The log was created with ${kept}, but this run has ${asked}`,
    `Run it with ${kept}, or start a new log`,
  );
}

export function checkOrganization({ checkpoint }: LogEnd, orgId: string): void {
  if (checkpoint.org_id === orgId) return;
  const message = `This log belongs to organization ${quote(checkpoint.org_id)}, but the token belongs to ${
    quote(orgId)
  }`;
  throw new DecisionscopeError("wrong_organization", message, {
    hint: "Use that organization's token, or start a new log",
  });
}
