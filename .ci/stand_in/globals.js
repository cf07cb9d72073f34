// What Deno 1.41 lacks, where it stands in as the compiler. The launcher and the worker load this first.
import { Buffer } from "node:buffer";

globalThis.Buffer ??= Buffer;
globalThis.global ??= globalThis;

// It has only the blocking `lock`. Each call waits a moment for the one attempt that is pending on the file.
const attempts = new WeakMap();
Deno.FsFile.prototype.tryLock ??= function (exclusive) {
  if (!attempts.has(this)) attempts.set(this, this.lock(exclusive).then(() => true, () => false));
  return Promise.race([attempts.get(this), new Promise((resolve) => setTimeout(resolve, 50, false))]);
};

// It has no `import` permission, since a remote import needs `net`, and its `homedir()` reads the variable.
for (const method of ["querySync", "revokeSync"]) {
  const original = Deno.permissions[method].bind(Deno.permissions);
  Deno.permissions[method] = (asked) => {
    if (asked.name === "import") return { state: "prompt" };
    return original(asked.kind === "homedir" ? { name: "env", variable: "HOME" } : asked);
  };
}

// It needs a permission for the colour variables.
globalThis.Worker = class extends Worker {
  constructor(url, options) {
    options.deno.permissions.env.push("NO_COLOR", "FORCE_COLOR");
    super(url, options);
  }
};
