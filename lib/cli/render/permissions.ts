import { TOKEN_VARIABLE, URL_VARIABLE } from "../../settings/names.ts";
import type { FileAccess } from "../../startup/file_access.ts";
import { hostAndPort } from "../../support/url.ts";

/** What Deno says this process may do. It cannot list grants, so this asks about each that matters. */
export function describePermissions(url: URL | undefined): string {
  const asked: Record<string, Deno.PermissionDescriptor> = {
    ...url && { [`net to ${hostAndPort(url)}`]: { name: "net", host: hostAndPort(url) } },
    "net to any host": { name: "net" },
    "any variable": { name: "env" },
    [TOKEN_VARIABLE]: { name: "env", variable: TOKEN_VARIABLE },
    [URL_VARIABLE]: { name: "env", variable: URL_VARIABLE },
  };
  for (const name of ["read", "write", "run", "ffi", "sys"] as const) asked[name] = { name };
  const isGranted = (label: string) => Deno.permissions.querySync(asked[label]).state === "granted";
  const labels = (state: boolean) =>
    Object.keys(asked).filter((label) => isGranted(label) === state).join(", ") || "nothing";
  return `Granted: ${labels(true)}. Not granted: ${labels(false)}`;
}

/** `doctor` has no file access itself, so this tells what a command that names a file would get. */
export function describeFileAccess({ startedWith: { read, write } }: FileAccess): string {
  if (read === "none" || write === "none") {
    const flags = [read === "none" && "--allow-read=.", write === "none" && "--allow-write=."].filter(
      Boolean,
    );
    return `Commands that name a file need ${flags.join(" ")} in the deno command`;
  }
  return `A command may read the files that it names in ${read}, and pin and mirror may write theirs in ${write}`;
}

export function describeGitAccess({ startedWith: { git, home } }: FileAccess): string {
  if (!git) {
    return "Not available, so pin files must be named. Install git, and give any deno command --allow-run=git";
  }
  const settings = home
    ? ""
    : ". To give it your own git settings, add --allow-sys=homedir to the deno command";
  return `It may be run before confinement, to find pin files${settings}`;
}
