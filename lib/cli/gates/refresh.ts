/** `pin --refresh`: checks pin files, upgrades their format, and renews the changed pins that someone accepts. */
import { type Acceptance, planRenewals } from "../../pins/renewal.ts";
import { EXIT } from "../../support/exit_codes.ts";
import type { Context } from "../context/command.ts";
import { createLayout } from "../render/layout.ts";
import { checkPins, exitCodeOf } from "./check_pins.ts";
import { findingsOf } from "./findings.ts";
import { readPinFiles } from "./given_pins.ts";
import { printRefreshReport } from "./refresh_report.ts";
import { Renewals } from "./renewals.ts";
import { canReview, review } from "./review.ts";

/** With no `names` it reads the pins from stdin, and prints them again. */
export async function refreshPins(
  names: string[],
  { acceptsAll, concurrency }: { acceptsAll: boolean; concurrency: number },
  context: Context,
): Promise<number> {
  const { io, globals } = context;
  const files = await readPinFiles(names, context);
  const piped = names.length === 0 ? files[0] : undefined;
  const printPiped = () => !piped || io.stdout.write(piped.text.replace(/\n?$/, "\n"));

  const report = await checkPins(files, context, { concurrency, needsOrganization: true });
  const { organization: orgId } = report;
  if (typeof orgId !== "string") {
    await printPiped();
    throw orgId;
  }

  const acceptance: Acceptance = acceptsAll ? "all" : !piped && canReview(io) ? "review" : "none";
  const plan = planRenewals(report.pins, acceptance);

  const renewals = new Renewals(orgId, { piped, io });
  await renewals.save([...plan.toUpgrade, ...plan.toRenew]);
  const layout = await createLayout(io.stderr);
  // Each answer is saved as soon as it is accepted, so Ctrl-C loses none.
  for await (const { pins } of review(findingsOf(plan.toReview, globals), { io, layout, globals })) {
    await renewals.save(pins);
  }

  const remaining = report.pins.filter((pin) => pin.check.state === "stands" || !renewals.saved.has(pin));
  if (await printPiped()) {
    await printRefreshReport({ report, acceptance, plan, renewals, remaining }, io.stderr);
  }
  return plan.foreign.length > 0 || renewals.errors.length > 0 ? EXIT.failed : exitCodeOf(remaining);
}
