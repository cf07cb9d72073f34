/** Deno's six targets, and what each one's files are called. */

/** The npm package that has Deno's executable for each target. */
export const DENO_PACKAGES = {
  "x86_64-unknown-linux-gnu": "@deno/linux-x64-glibc",
  "aarch64-unknown-linux-gnu": "@deno/linux-arm64-glibc",
  "x86_64-apple-darwin": "@deno/darwin-x64",
  "aarch64-apple-darwin": "@deno/darwin-arm64",
  "x86_64-pc-windows-msvc": "@deno/win32-x64",
  "aarch64-pc-windows-msvc": "@deno/win32-arm64",
};

export const TARGETS = Object.keys(DENO_PACKAGES);

/** The npm package serves every target. */
export const NPM_TARBALL = "decisionscope-cli.tgz";

export function checkTarget(target: string): string {
  if (TARGETS.includes(target)) return target;
  throw new Error(`Unknown target ${JSON.stringify(target)}. The targets are ${TARGETS.join(", ")}`);
}

export function isWindows(target: string): boolean {
  return target.includes("windows");
}

/** The name that users run it by. */
export function installedName(target: string): string {
  return isWindows(target) ? "decisionscope.exe" : "decisionscope";
}

/** Its name in `dist/`. Without a target it is for this machine. */
export function builtName(target?: string): string {
  return target
    ? installedName(target).replace("decisionscope", `$&-${target}`)
    : installedName(Deno.build.target);
}

export function archiveName(target: string): string {
  return `decisionscope-${target}.${isWindows(target) ? "zip" : "tar.gz"}`;
}
