/** `pin --refresh`: checks pin files, upgrades their format, and renews the changed pins that someone accepts. */
import { UserFile } from "../../files/user_file.ts";
import { count, oneLine, quote } from "../../support/text.ts";
import { type Context, EXIT } from "../context/command.ts";
import { createLayout } from "../render/layout.ts";
import { type CheckedPin, checkPins, exitCodeOf } from "./check_pins.ts";
import { filesOf, findingsOf } from "./findings.ts";
import { conclusion, findingBlock, findingBlocks } from "./gate_text.ts";
import { readPinFiles } from "./pin_store.ts";
import { Renewals } from "./renewals.ts";
import { canReview, review } from "./review.ts";

export async function refreshPins(
  { acceptsAll, concurrency }: { acceptsAll: boolean; concurrency: number },
  context: Context,
): Promise<number> {
  const { io, globals } = context;
  const files = await readPinFiles(io, "Name the pin file: decisionscope pin --refresh decisions.lock");
  const piped = io.files.pinSet ? undefined : files[0];
  const printPiped = () => !piped || io.stdout.write(piped.text.replace(/\n?$/, "\n"));
  if (!piped) {
    for (const { name } of files) await new UserFile(name!, "write", io).checkWritable();
  }

  const report = await checkPins(files, context, { concurrency, needsOrganization: true });
  const { organization: orgId } = report;
  if (typeof orgId !== "string") {
    await printPiped();
    throw orgId;
  }

  const renewals = new Renewals(orgId, { piped, io });
  const foreign = report.pins.filter(isForeign);
  const foreignFiles = new Set(foreign.map(({ file }) => file));
  const writable = report.pins.filter(({ file }) => !foreignFiles.has(file));
  const changed = writable.filter(({ check }) => check.state === "changed");
  const outdated = writable.filter(({ pin, check }) => check.state === "stands" && pin.pin === 1);
  const linked = changed.filter(({ check }) => check.state === "changed" && check.relation !== "unknown");
  await renewals.save(acceptsAll ? [...outdated, ...linked] : outdated);

  const layout = await createLayout(io.stderr);
  const isReview = !piped && !acceptsAll && canReview(io);
  // Each answer is saved as soon as it is accepted, so Ctrl-C loses none.
  if (isReview) {
    for await (const { pins } of review(findingsOf(changed, globals), { io, layout })) {
      await renewals.save(pins);
    }
  }

  const renewed = changed.filter((pin) => renewals.saved.has(pin));
  const upgraded = outdated.filter((pin) => renewals.saved.has(pin));
  const remaining = report.pins.filter((pin) => pin.check.state === "stands" || !renewals.saved.has(pin));
  const isIncomplete = foreignFiles.size > 0 || renewals.errors.length > 0;
  const exitCode = isIncomplete ? EXIT.failed : exitCodeOf(remaining);
  if (!await printPiped()) return exitCode;

  const shown = new Set(isReview ? changed : []);
  const standing = remaining.filter(({ check }) => check.state === "stands").length;
  const unseen = remaining.filter((pin) => pin.check.state !== "stands" && !shown.has(pin));
  const notes = [
    standing > 0 && `${count(standing, "pin")} still ${standing === 1 ? "stands" : "stand"}`,
    upgraded.length > 0 &&
    `Upgraded ${count(upgraded.length, "pin")} to format 2, for organization ${quote(orgId)}`,
    renewed.length > 0 && `Renewed ${count(renewed.length, "pin")}${inFiles(filesOf(renewed))}`,
    changed.length > 0 && !isReview && !acceptsAll &&
    "No new answer was accepted. To review them, run pin --refresh FILE on a terminal",
    foreignFiles.size > 0 && `Nothing was written${inFiles(filesOf(foreign))}`,
    ...renewals.errors.map(({ message, hint }) => `Error: ${oneLine(message)}\n${oneLine(hint)}`),
  ];
  await io.stderr.write([
    ...findingsOf(isReview ? [] : renewed, globals)
      .map((finding) => findingBlock({ ...finding, next: undefined }, layout, "renewed")),
    findingBlocks(findingsOf(unseen, globals), layout),
    ...notes.filter(Boolean).map((note) => `${note}\n`),
    exitCodeOf(remaining) === EXIT.ok ? "" : conclusion({ ...report, pins: remaining }, report.pins.length),
  ].join(""));
  return exitCode;
}

function isForeign({ check }: CheckedPin): boolean {
  return check.state === "error" && check.error.code === "wrong_organization";
}

function inFiles(files: string[]): string {
  return files.length === 0
    ? ""
    : ` in ${files.length === 1 ? oneLine(files[0]) : count(files.length, "file")}`;
}
