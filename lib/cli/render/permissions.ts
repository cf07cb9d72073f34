import { TOKEN_VARIABLE, URL_VARIABLE } from "../../settings/names.ts";
import type { FileAccess } from "../../startup/file_access.ts";
import { hostAndPort } from "../../support/url.ts";

/** What Deno says this process may do. It cannot list grants, so this asks about each that matters. */
export function describePermissions(url: URL | undefined): string {
  const asked: [string, Deno.PermissionDescriptor][] = [
    ["net to any host", { name: "net" }],
    ["any variable", { name: "env" }],
    ...[TOKEN_VARIABLE, URL_VARIABLE].map((
      variable,
    ): typeof asked[0] => [variable, { name: "env", variable }]),
    ...(["read", "write", "run", "ffi", "sys"] as const).map((name): typeof asked[0] => [name, { name }]),
  ];
  if (url) asked.unshift([`net to ${hostAndPort(url)}`, { name: "net", host: hostAndPort(url) }]);

  const isGranted = ([, descriptor]: typeof asked[0]) =>
    Deno.permissions.querySync(descriptor).state === "granted";
  const names = (entries: typeof asked) => entries.map(([name]) => name).join(", ") || "nothing";
  return `Granted: ${names(asked.filter(isGranted))}. Not granted: ${
    names(asked.filter((entry) => !isGranted(entry)))
  }`;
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
