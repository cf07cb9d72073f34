/** The sample organization. All of it is invented. */
import type { Source } from "../record/types.ts";
import { closed, held, type Ledger, unavailable } from "./ledger.ts";

export const source = (system: string, ref: string): Source => (
  { state: "resolved", system, ref, url: `https://${system}.example/${ref}` }
);

export function addSamples(ledger: Ledger): void {
  const clock = ledger.now;
  const on = (day: string): Ledger => {
    ledger.now = () => Date.parse(`${day}T10:00:00Z`);
    return ledger;
  };

  on("2025-11-03").decide("onboarding", {
    answer: "Keep the old onboarding until after the audit.",
    owner: "Priya",
  });
  on("2025-12-09").decide("GitHub", {
    answer: "Build the GitHub integration as a GitHub App, not an OAuth app.",
    status: "fulfilled",
    owner: "Tomás",
    source: source("github", "acme/platform/discussions/88"),
    rationale: "An App gets per-repository permissions and short-lived tokens.",
  });
  on("2026-01-12").decide("SSO", { answer: "Offer SSO on the Team plan.", owner: "Amara" });
  on("2026-01-20").supersede("onboarding", { answer: "Ship the new onboarding flow to the free plan only." });
  on("2026-01-27").decide("pricing", {
    type: "action_item",
    answer: "Priya owns the pricing change: the Team plan moves to $14 a seat on 1 April.",
    owner: "Priya",
    source: source("jira", "PRICE-204"),
    dueAt: "2026-04-01T00:00:00Z",
    conditions: "Current customers keep their price for a year.",
  });
  on("2026-02-02").decide("Kubernetes", { answer: "Move the workers to Kubernetes.", owner: "Tomás" });
  on("2026-02-10").supersede("onboarding", {
    answer: "Ship the new onboarding flow to every plan on 4 March.",
    status: "in_progress",
    source: source("slack", "C04/1771"),
    dueAt: "2026-03-04T00:00:00Z",
    rationale: "Activation rose from 31% to 38% in the free-plan beta, and support tickets did not.",
    conditions: "Keep the old flow behind a flag for two weeks.",
    context: { ticket: "ONB-12" },
  });
  on("2026-02-12").decide("dark mode", {
    answer: "Ship dark mode in the March release.",
    owner: "Amara",
    source: source("slack", "C07/2210"),
  });
  on("2026-02-16").decide("offline", {
    answer: "Do not ship offline mode this year.",
    owner: "Kenji",
    source: source("slack", "C02/4038"),
    rationale: "Conflict resolution needs a new storage layer first.",
  });
  on("2026-02-18").update("SSO", { status: "blocked", conditions: "Only after the security review." });
  on("2026-02-24").drop("Kubernetes");
  ledger.now = clock;

  const subject = (label: string, state: string, currentAnswer: string | null) => (
    { subjectId: `s_${label.split(" ")[0].toLowerCase()}`, label, state, currentAnswer }
  );
  const [observedFromMs, observedThroughMs] = [Date.parse("2025-11-01"), Date.parse("2026-02-24")];
  ledger.reply("billing", {
    result: "found_record",
    subject: subject("Billing provider", "settled", "Stay with the current billing provider."),
    observation: {
      sinceMs: observedFromMs,
      claim: "No later decision was seen.",
      surfaces: [{ surface: "slack", observedFromMs, observedThroughMs, basis: "connector" }],
    },
  });
  ledger.reply("office", { result: "found_record", subject: subject("Office move", "open", null) });
  ledger.reply("free trial", closed("Longer free trial", "reversed"));
  ledger.reply("REST API", closed("REST API v2", "superseded"));
  ledger.reply(
    "logo",
    held({ status: "no_record", reason: "no subject matched" }, "Nothing on record covers this."),
  );
  ledger.reply("archive", unavailable());
}
