import { INTERVAL_SECONDS } from "../support/limits.ts";
import type { Parameter, Parameters } from "../record/parameters.ts";
import { STATUSES } from "../record/statuses.ts";
import { TOOLS } from "../record/tools.ts";

export const FEED_PARAMETERS = {
  since: TOOLS.list_decision_changes.parameters.since,
  status: {
    type: "list",
    placeholder: "LIST",
    choices: STATUSES,
    description: "Keep only the changes with these statuses, such as dropped,superseded.",
  },
} satisfies Parameters;

export const INTERVAL = {
  type: "number",
  placeholder: "SECONDS",
  ...INTERVAL_SECONDS,
  description: "The wait between polls.",
} satisfies Parameter;
