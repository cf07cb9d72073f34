import "./environment.ts";

export const TOKEN = "rmcp_Zq7sampleToken42";
export const SEEDED = { seed: 20260101, numRuns: 200 };

export const found = {
  result: "found",
  answer: "Ship it in May.",
  status: "open",
  lifecycle_state: "confirmed",
  owner: { state: "owned", name: "Amara", user_id: "u_1" },
  source: { state: "resolved", system: "slack", ref: "C1/2", url: "https://slack.example/C1/2" },
  decided_at: "2026-02-10T10:00:00Z",
  due_at: null,
  rationale: null,
  conditions: null,
  director: null,
  context: null,
  supersedes: null,
  confidence: 0.8,
};

export const identity = { org_id: "org_acme", scopes: ["mcp:read"] };

export const jsonLines = (text) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
export const toLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

export const pinOf = (question, answer = found.answer) => ({
  pin: 1,
  query: { question },
  answer,
  conditions: null,
});
