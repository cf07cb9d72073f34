/**
 * What the record takes and returns. Results are passed on as they arrive, so they may have more fields.
 * A required field has been checked. An optional one has the type that the contract gives it, unchecked.
 */

/** The kinds of entry that the record keeps. */
export type DecisionType = "action_item" | "follow_up" | "decision";

/** What narrows or guides a question. */
export interface Filters {
  /** Only returns entries of this type. */
  type?: DecisionType;
  /** Only returns entries whose owner's name contains this, ignoring case. */
  owner?: string;
  /** A topic that guides the search. It is not a filter. */
  area?: string;
  /** The external system concerned, such as `jira`. A miss becomes `not_observed` if the record does not watch it. */
  surface?: string;
}

/** A question with its filters. */
export interface Query extends Filters {
  /** The question, in natural language. */
  question: string;
}

/** The status of a decision that is in effect. */
export type LiveStatus = "open" | "in_progress" | "blocked" | "fulfilled";

/** The status of a decision in the feed, where reversals appear too. */
export type ChangeStatus = LiveStatus | "dropped" | "superseded";

/** Who is responsible for a decision. */
export type Owner = { state: "owned"; name: string; user_id: string } | { state: "unowned" };

/** Where a decision was made. */
export type Source = { state: "resolved"; system: string; ref: string; url: string } | {
  state: "unresolved";
};

/** What a `found` result and a change have in common. */
export interface Decision {
  /** The decision's text. It may say no. */
  answer?: string | null;
  /** Its progress. */
  status?: ChangeStatus;
  /** Free text, such as `confirmed`. */
  lifecycle_state?: string;
  /** Who is responsible for it. */
  owner?: Owner;
  /** Where it was made. */
  source?: Source;
  /** When it was made, as an ISO time. */
  decided_at?: string;
  /** When it is due, as an ISO time. */
  due_at?: string | null;
  /** Why it was made. */
  rationale?: string | null;
  /** What it depends on. */
  conditions?: string | null;
  /** Who directed it. */
  director?: string | null;
  /** Whatever else the record keeps with it. */
  context?: Record<string, unknown> | null;
}

/** A decision that a later one replaced. */
export interface EarlierDecision {
  /** Its text. */
  answer: string;
  /** When it was made, as an ISO time. */
  decided_at: string;
  /** What it replaced in turn. The chain is 12 deep at most. */
  supersedes: EarlierDecision | null;
}

/** How a decision shows in external systems. */
export interface Spine {
  /** The decision's id in the feed. */
  decision_id: string;
  /** Free text, such as `confirmed`. */
  lifecycle_state: string;
  /** Whether the record has verified it. */
  verified: boolean;
  /** Its status on the board. */
  board_status: string | null;
  /** Where it appears. */
  presence: { provider: string; external_status: string | null; external_url: string | null }[];
  /** How many entries relate to it. */
  related_count: number;
}

/** An answer from the ledger of commitments. */
export interface Found extends Decision {
  /** The kind of result. */
  result: "found";
  /** The decision's text. It may say no. */
  answer: string | null;
  /** Its progress. */
  status?: LiveStatus;
  /** What it replaced, newest first. */
  supersedes?: EarlierDecision | null;
  /** How it shows in external systems. */
  spine?: Spine | null;
  /** How well it matches the question. It may differ between two calls. */
  confidence?: number;
}

/** Something that the record has an entry about. */
export interface Subject {
  /** Its id. */
  subjectId?: string;
  /** Its name. */
  label?: string;
  /** Free text, such as `settled`. */
  state?: string;
  /** The answer, or null where there is nothing to act on. */
  currentAnswer?: string | null;
}

/** Which systems the record has watched, and for how long. */
export interface Observation {
  /** Since when, in milliseconds since 1970. */
  sinceMs: number;
  /** What the record claims from what it saw. */
  claim: string;
  /** The systems. */
  surfaces: { surface: string; observedFromMs: number; observedThroughMs: number; basis: string }[];
}

/** An answer from the record of subjects. */
export interface FoundRecord {
  /** The kind of result. */
  result: "found_record";
  /** The subject, with the answer at `currentAnswer`. */
  subject: Subject;
  /** What the record has watched. */
  observation?: Observation;
}

/** Why the record gives no answer. */
export type HeldRecord =
  & { premise_check: { safe_to_proceed: false; held_because: string }; observation?: Observation }
  & (
    | { status: "closed"; disposition: "reversed" | "abandoned" | "superseded"; subject: Subject }
    | { status: "no_record"; reason: string }
    | { status: "not_observed"; unobserved_surfaces: string[] }
  );

/** No confident answer. Nobody may proceed on it. */
export interface NoRecord {
  /** The kind of result. */
  result: "no_record";
  /** Why, where the record says. */
  record?: HeldRecord;
}

/** What a question gets. A shape that the record adds later arrives as it is, and `verdictOf` holds on it. */
export type QueryResult = Found | FoundRecord | NoRecord;

/** A decision as it stood after a change. The feed may hold only each decision's latest. */
export interface Change extends Decision {
  /** The same in every change of one decision. */
  decision_id: string;
  /** When it changed, as an ISO time. */
  changed_at: string;
}

/** One page of the feed. */
export interface ChangePage {
  /** Ordered by `(changed_at, decision_id)`. */
  changes: Change[];
  /** Where to continue from. Save it only after handling the changes. */
  cursor: string;
  /** Whether the page was full. The next one may still be empty. */
  has_more: boolean;
}

/** Whose token it is. */
export interface Identity {
  /** The organization. */
  org_id: string;
  /** What the token may do. Reading needs `mcp:read`. */
  scopes: string[];
}
