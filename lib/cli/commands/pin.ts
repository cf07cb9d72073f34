import { pin } from "../../pins/pin.ts";
import { formatPin } from "../../pins/pin_file.ts";
import { invalidArgument } from "../../support/errors.ts";
import type { Query } from "../../record/types.ts";
import { questionOf } from "../render/facts.ts";
import {
  checkBlock,
  conclusion,
  exitCodeOf,
  nextStep,
  REFRESH_EXAMPLE,
  sharesMainError,
  termRows,
  verifyWithProgress,
} from "../render/gate_report.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { Layout } from "../render/layout.ts";
import { readPinFile } from "../stored_input.ts";

export function run(
  invocation: Invocation<Partial<Query> & { refresh?: boolean; "accept-all"?: boolean }>,
): Promise<number> {
  const { refresh, "accept-all": acceptsAll = false, ...query } = invocation.args;
  if (refresh && Object.keys(query).length > 0) {
    throw invalidArgument("pin --refresh takes no question and no filter", `Use it as: ${REFRESH_EXAMPLE}`);
  }
  if (refresh) return refreshPins(invocation, acceptsAll);
  if (query.question === undefined) {
    throw invalidArgument(
      "pin needs a question, or --refresh",
      `For example: decisionscope pin "Are we shipping?"`,
    );
  }
  return pinOne(query as Query, invocation);
}

async function pinOne(query: Query, { io, client }: Invocation<unknown>): Promise<number> {
  const pinned = await pin(client(), query);
  if (!await io.stdout.write(`${formatPin(pinned)}\n`)) return EXIT.ok;
  const layout = new Layout(io.stderr);
  await io.stderr.write(
    layout.heading(questionOf(query), { lead: "Pinned: " }) +
      layout.table(termRows("Answer", pinned, "bold")) +
      layout.heading("Read it: verify passes while the record says this, even if it is a no.", {
        style: "dim",
      }),
  );
  return EXIT.ok;
}

async function refreshPins({ io, client }: Invocation<unknown>, acceptsAll: boolean): Promise<number> {
  const { lines, entries } = await readPinFile(io, REFRESH_EXAMPLE);
  const checks = await verifyWithProgress(client(), entries.map((entry) => entry.pin), io);
  const layout = new Layout(io.stderr);
  const isSaidOnce = sharesMainError(checks);

  const report = checks.map((check, index) => {
    const { pin, line } = entries[index];
    if (check.state === "stands" || isSaidOnce(check)) return "";
    if (check.state !== "changed" || !acceptsAll) {
      return checkBlock(check, { layout, line, more: [["Next", nextStep(check)]] });
    }
    lines[line - 1] = formatPin({ ...pin, ...check.current });
    return checkBlock(check, { layout, line, word: "renewed" });
  });
  const remaining = checks.filter(({ state }) => state !== "changed" || !acceptsAll);
  const exitCode = exitCodeOf(remaining);
  if (exitCode !== EXIT.ok) report.push(conclusion(remaining));
  if (await io.stdout.write(`${lines.join("\n")}\n`)) await io.stderr.write(report.join(""));
  return exitCode;
}
