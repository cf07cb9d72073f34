/** What `pin --refresh` may do with each pin. */
import assert from "node:assert/strict";
import { planRenewals } from "../lib/pins/renewal.ts";

const CHECKS = {
  stands: { state: "stands" },
  replaced: { state: "changed", relation: "replaced" },
  edited: { state: "changed", relation: "edited" },
  unknown: { state: "changed", relation: "unknown" },
  hold: { state: "hold" },
  error: { state: "error", error: { code: "network" } },
  foreign: { state: "error", error: { code: "wrong_organization" } },
};
const candidate = (name, { format = 2, file = "a" } = {}) => ({
  name,
  pin: { pin: format },
  check: CHECKS[name],
  file,
});
const own = (options) => Object.keys(CHECKS).slice(0, -1).map((name) => candidate(name, options));

/** The plan's lists that are not empty, by the names of their pins. */
const planned = (pins, acceptance) =>
  Object.fromEntries(
    Object.entries(planRenewals(pins, acceptance))
      .filter(([, list]) => list.length > 0).map(([step, list]) => [step, list.map(({ name }) => name)]),
  );

Deno.test("only a person is offered an unknown entry, and nobody a hold or an error", () => {
  assert.deepEqual(planned(own(), "all"), { toRenew: ["replaced", "edited"] });
  assert.deepEqual(planned(own(), "review"), { toReview: ["replaced", "edited", "unknown"] });
  assert.deepEqual(planned(own(), "none"), {});
});

Deno.test("only a pin that stands is upgraded with nobody's yes", () => {
  assert.deepEqual(planned(own({ format: 1 }), "none"), { toUpgrade: ["stands"] });
});

Deno.test("a pin of another organization keeps its whole file as it is, and no other", () => {
  const pins = [...own({ format: 1 }), candidate("foreign"), candidate("edited", { file: "b" })];
  assert.deepEqual(planned(pins, "all"), { toRenew: ["edited"], foreign: ["foreign"] });
  assert.deepEqual(planned(pins, "review"), { toReview: ["edited"], foreign: ["foreign"] });
});
