import { Buffer } from "node:buffer";

globalThis.Buffer ??= Buffer;
globalThis.global ??= globalThis;

// It has only the blocking `lock`. Each call waits a moment for the one attempt that is pending on the file.
const attempts = new WeakMap();
Deno.FsFile.prototype.tryLock ??= function (exclusive) {
  if (!attempts.has(this)) attempts.set(this, this.lock(exclusive).then(() => true, () => false));
  return Promise.race([attempts.get(this), new Promise((resolve) => setTimeout(resolve, 50, false))]);
};
