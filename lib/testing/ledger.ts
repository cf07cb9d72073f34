/** What the test record knows, and how it answers. */
import type {
  Decision,
  DecisionType,
  EarlierDecision,
  Found,
  HeldRecord,
  LiveStatus,
  Query,
  QueryResult,
  Source,
} from "../record/types.ts";
import { invalidArgument } from "../support/errors.ts";
import { quote } from "../support/text.ts";
import { ChangeFeed } from "./change_feed.ts";
import { bestMatch, stemsOf } from "./matching.ts";

const HISTORY_DEPTH = 12;
const WATCHED_SURFACES = ["slack", "github", "jira"];

/** What a test says about a decision. */
export interface DecisionFields {
  /** The decision's text. */
  answer: string;
  /** Defaults to `decision`. */
  type?: DecisionType;
  /** Defaults to `open`. */
  status?: LiveStatus;
  /** The owner's name. Defaults to none. */
  owner?: string | null;
  /** Defaults to unresolved. */
  source?: Source;
  /** Why it was made. */
  rationale?: string | null;
  /** What it depends on. */
  conditions?: string | null;
  /** When it is due, as an ISO time. */
  dueAt?: string | null;
  /** Anything else. */
  context?: Record<string, unknown> | null;
}

interface Commitment {
  id: string;
  fields: DecisionFields;
  decidedAt: string;
  supersedes: EarlierDecision | null;
  confidence: number;
}

interface Topic {
  stems: Set<string>;
  /** What the topic answers: a decision that is in effect, or a fixed result. */
  content: { commitment: Commitment } | { result: QueryResult };
}

export class Ledger {
  readonly feed: ChangeFeed = new ChangeFeed();
  readonly #topics = new Map<string, Topic>();
  #decisions = 0;

  constructor(public now: () => number) {}

  decide(topic: string, fields: DecisionFields, supersedes: EarlierDecision | null = null): string {
    return this.#add(topic, { fields, supersedes, confidence: 0.9 }, keyOf(topic));
  }

  /** The entry has the topic's words but a key of its own, so it wins the match and replaces nothing. */
  drift(topic: string, fields: DecisionFields): string {
    const entry = { fields: { type: "action_item" as const, ...fields }, supersedes: null, confidence: 0.55 };
    return this.#add(topic, entry, `${keyOf(topic)} #${this.#decisions}`);
  }

  update(topic: string, fields: Partial<DecisionFields>): void {
    const commitment = this.#inEffect(topic);
    commitment.fields = { ...commitment.fields, ...fields };
    this.#publish(commitment);
  }

  supersede(topic: string, fields: DecisionFields): string {
    const old = this.#inEffect(topic);
    this.#publish(old, "superseded");
    const earlier = { answer: old.fields.answer, decided_at: old.decidedAt, supersedes: old.supersedes };
    const { type, owner } = old.fields;
    return this.decide(topic, { type, owner, ...fields }, truncated(earlier, HISTORY_DEPTH));
  }

  drop(topic: string): void {
    const old = this.#inEffect(topic);
    this.#publish(old, "dropped");
    this.reply(topic, closed(topic, "abandoned"));
  }

  reply(topic: string, result: QueryResult): void {
    this.#set(topic, { result });
  }

  query({ question, type, owner, area = "", surface }: Query): QueryResult {
    const passesFilters = ({ content }: Topic) => {
      if ("result" in content) return true;
      const { fields } = content.commitment;
      const isOwned = owner === undefined || fields.owner?.toLowerCase().includes(owner.toLowerCase());
      return isOwned && (type === undefined || type === (fields.type ?? "decision"));
    };
    const content = bestMatch([...this.#topics.values()].filter(passesFilters), `${question} ${area}`)
      ?.content;
    if (content) return "result" in content ? content.result : found(content.commitment);
    if (surface === undefined || WATCHED_SURFACES.includes(surface.toLowerCase())) {
      return { result: "no_record" };
    }
    return held(
      { status: "not_observed", unobserved_surfaces: [surface] },
      "Nobody can tell what was decided there.",
    );
  }

  #add(topic: string, entry: Omit<Commitment, "id" | "decidedAt">, key: string): string {
    const id = `d${String(++this.#decisions).padStart(8, "0")}`;
    const commitment = { ...entry, id, decidedAt: new Date(this.now()).toISOString() };
    this.#set(topic, { commitment }, key);
    this.#publish(commitment);
    return id;
  }

  #set(topic: string, content: Topic["content"], key = keyOf(topic)): void {
    const stems = stemsOf(topic);
    if (!stems.size) {
      throw invalidArgument(`The topic ${quote(topic)} has no word`, "Give words that a question has");
    }
    this.#topics.set(key, { stems, content });
  }

  #inEffect(topic: string): Commitment {
    const content = this.#topics.get(keyOf(topic))?.content;
    if (content && "commitment" in content) return content.commitment;
    throw invalidArgument(`No decision on ${quote(topic)} is in effect`, "Call decide with this topic first");
  }

  #publish(commitment: Commitment, reversal?: "dropped" | "superseded"): void {
    const decision = { ...decisionOf(commitment), ...(reversal && { status: reversal }) };
    this.feed.put(commitment.id, { decision, ms: this.now() });
  }
}

function keyOf(topic: string): string {
  return [...stemsOf(topic)].sort().join(" ");
}

function decisionOf({ fields, decidedAt }: Commitment): Decision & { answer: string; status: LiveStatus } {
  const { owner } = fields;
  return {
    answer: fields.answer,
    status: fields.status ?? "open",
    lifecycle_state: "confirmed",
    owner: owner
      ? { state: "owned", name: owner, user_id: `u_${owner.toLowerCase()}` }
      : { state: "unowned" },
    source: fields.source ?? { state: "unresolved" },
    decided_at: decidedAt,
    due_at: fields.dueAt ?? null,
    rationale: fields.rationale ?? null,
    conditions: fields.conditions ?? null,
    director: null,
    context: fields.context ?? null,
  };
}

function found(commitment: Commitment): Found {
  return {
    result: "found",
    ...decisionOf(commitment),
    supersedes: commitment.supersedes,
    spine: {
      decision_id: commitment.id,
      lifecycle_state: "confirmed",
      verified: true,
      board_status: null,
      presence: [],
      related_count: 0,
    },
    confidence: commitment.confidence,
  };
}

function truncated(earlier: EarlierDecision | null, depth: number): EarlierDecision | null {
  return earlier && depth > 0 ? { ...earlier, supersedes: truncated(earlier.supersedes, depth - 1) } : null;
}

type WithoutCheck<T> = T extends unknown ? Omit<T, "premise_check"> : never;

export function held(record: WithoutCheck<HeldRecord>, because: string): QueryResult {
  return {
    result: "no_record",
    record: { ...record, premise_check: { safe_to_proceed: false, held_because: because } },
  };
}

export function closed(label: string, disposition: "reversed" | "abandoned" | "superseded"): QueryResult {
  const subject = {
    subjectId: `s_${keyOf(label).replaceAll(" ", "_")}`,
    label,
    state: "closed",
    currentAnswer: null,
  };
  return held({ status: "closed", disposition, subject }, "The premise no longer applies.");
}

export function unavailable(): QueryResult {
  return held({ status: "no_record", reason: "record_unavailable: read timed out" }, "Ask again shortly.");
}
