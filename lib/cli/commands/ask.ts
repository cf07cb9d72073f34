import { fieldsOf } from "../../support/json.ts";
import { hasHaltingStatus } from "../../record/statuses.ts";
import { escapeControls, oneLine, quote, safeJson } from "../../support/text.ts";
import type { Query } from "../../record/types.ts";
import { type Answer, holdFailure, verdictOf } from "../../record/verdict.ts";
import { conditionsOf } from "../render/facts.ts";
import { EXIT, type Invocation } from "../invocation.ts";

type Args = Query & { explain?: boolean; json?: boolean };

export async function run(
  { args: { explain, json, ...query }, io, client }: Invocation<Args>,
): Promise<number> {
  const { question, ...filters } = query;
  const verdict = verdictOf(await client().queryDecision(question, filters));
  if (json) await io.stdout.write(`${safeJson(verdict)}\n`);
  if (verdict.verdict === "hold") throw holdFailure(verdict);
  if (json) return EXIT.ok;

  if (explain || io.stdout.isTerminal) {
    const [{ card }, { Layout }] = await Promise.all([
      import("../render/card.ts"),
      import("../render/layout.ts"),
    ]);
    await io.stdout.write(card(verdict, { query, layout: new Layout(io.stdout) }));
  } else if (await io.stdout.write(`${escapeControls(verdict.answer)}\n`)) {
    await io.stderr.write(caveats(verdict));
  }
  return EXIT.ok;
}

/** What the answer's text alone would hide. */
function caveats({ result }: Answer): string {
  const decision = fieldsOf(result);
  const conditions = conditionsOf(decision);
  return (conditions ? `Conditions: ${oneLine(conditions)}\n` : "") +
    (hasHaltingStatus(decision) ? `Status: ${quote(decision.status)}, on which a gate would hold\n` : "");
}
