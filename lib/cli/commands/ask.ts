import { fieldsOf } from "../../support/json.ts";
import { escapeControls, oneLine, safeJson } from "../../support/text.ts";
import type { Query } from "../../record/types.ts";
import { holdFailure, verdictOf } from "../../record/verdict.ts";
import { conditionsOf } from "../render/facts.ts";
import { EXIT, type Invocation } from "../invocation.ts";

type Args = Query & { explain?: boolean; json?: boolean };

export async function run(
  { args: { explain, json, ...query }, io, client }: Invocation<Args>,
): Promise<number> {
  const { question, ...filters } = query;
  const verdict = verdictOf(await client().queryDecision(question, filters));
  if (json) await io.stdout.write(`${safeJson(verdict)}\n`);
  const showsCard = !json && (explain || io.stdout.isTerminal);
  // A hold's card goes to stderr, so that nothing on stdout can be taken for an answer.
  const output = verdict.verdict === "hold" ? io.stderr : io.stdout;
  if (showsCard) {
    const [{ card }, { Layout }] = await Promise.all([
      import("../render/card.ts"),
      import("../render/layout.ts"),
    ]);
    await output.write(card(verdict, { query, layout: new Layout(output) }));
  }
  if (verdict.verdict === "hold") throw holdFailure(verdict);
  if (!json && !showsCard && await io.stdout.write(`${escapeControls(verdict.answer)}\n`)) {
    const conditions = conditionsOf(fieldsOf(verdict.result));
    if (conditions) await io.stderr.write(`Conditions: ${oneLine(conditions)}\n`);
  }
  return EXIT.ok;
}
