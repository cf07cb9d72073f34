/** `pin --refresh`: checks a pin file, and renews the changed pins that someone accepts. */
import { PinFile } from "../../pins/pin_file.ts";
import { count } from "../../support/text.ts";
import { type Context, EXIT } from "../command.ts";
import { UserFile } from "../files/user_file.ts";
import { stdinLines } from "../io.ts";
import { conclusion, pinBlock, pinBlocks } from "../render/gate_text.ts";
import { createLayout } from "../render/layout.ts";
import { type CheckedPin, checkPins, exitCodeOf } from "./check_pins.ts";
import { editPinFile, readPinFile } from "./pin_store.ts";
import { review } from "./review.ts";

export async function refreshPins(
  { name, acceptsAll, concurrency }: { name?: string; acceptsAll: boolean; concurrency: number },
  context: Context,
): Promise<number> {
  const { io } = context;
  const file = name === undefined ? undefined : new UserFile(name, "write", io);
  await file?.checkWritable();
  const pins =
    await (file
      ? readPinFile(file)
      : PinFile.read(stdinLines(io, "Name the pin file: --file decisions.lock")));
  const checked = await checkPins([pins], context, { concurrency });
  const layout = await createLayout(io.stderr);
  const changed = checked.filter(({ check }) => check.state === "changed");
  const isReview = file !== undefined && !acceptsAll && io.stdin.isTerminal && io.stderr.isTerminal;

  const renewed = new Set<CheckedPin>();
  async function accept(accepted: CheckedPin[]): Promise<void> {
    const renew = (pins: PinFile) => {
      for (const { check, ...entry } of accepted) {
        if (check.state === "changed") pins.renew(entry, check.current);
      }
    };
    await (file ? editPinFile(file, renew) : renew(pins));
    for (const pin of accepted) renewed.add(pin);
  }
  if (acceptsAll && changed.length > 0) await accept(changed);
  if (isReview) {
    // Each answer is saved as soon as it is accepted, so Ctrl-C loses none.
    for await (const pin of review(changed, { io, layout })) await accept([pin]);
  }

  const remaining = checked.filter((pin) => !renewed.has(pin));
  const exitCode = exitCodeOf(remaining);
  if (!file && !await io.stdout.write(pins.text.replace(/\n?$/, "\n"))) return exitCode;

  const standing = remaining.filter(({ check }) => check.state === "stands").length;
  const unseen = remaining.filter(({ check }) =>
    check.state !== "stands" && !(isReview && check.state === "changed")
  );
  await io.stderr.write([
    ...isReview ? [] : [...renewed].map((pin) => pinBlock({ ...pin, next: undefined }, layout, "renewed")),
    pinBlocks(unseen, layout),
    standing > 0 ? `${count(standing, "pin")} still ${standing === 1 ? "stands" : "stand"}\n` : "",
    renewed.size > 0 ? `Renewed ${count(renewed.size, "pin")}${file ? ` in ${file.label}` : ""}\n` : "",
    changed.length > 0 && !isReview && !acceptsAll
      ? "No new answer was accepted. To review them, run pin --refresh --file FILE on a terminal\n"
      : "",
    exitCode === EXIT.ok ? "" : conclusion(remaining, checked.length),
  ].join(""));
  return exitCode;
}
