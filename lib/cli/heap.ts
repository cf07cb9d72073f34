/**
 * V8 doubles its young heap for as long as data flows through it, to about 100 MiB, though a feed keeps next to
 * nothing alive. A full collection now and then shrinks it again, and keeps a long run as small as a short one.
 */
const CHARACTERS_BETWEEN_COLLECTIONS = 40_000_000;

let characters = 0;
let collector: Promise<(() => void) | undefined> | undefined;

/** Call it with the length of each text that was read or written. */
export async function trimHeapAfter(length: number): Promise<void> {
  characters += length;
  if (characters < CHARACTERS_BETWEEN_COLLECTIONS) return;
  characters = 0;
  (await (collector ??= findCollector()))?.();
}

async function findCollector(): Promise<(() => void) | undefined> {
  const [v8, vm] = await Promise.all([import("node:v8"), import("node:vm")]);
  v8.setFlagsFromString("--expose-gc");
  return vm.runInNewContext("globalThis.gc");
}
