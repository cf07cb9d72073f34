/** The licence notices of the third-party code that is shipped. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../shell.ts";

export const NOTICES_FILE = "THIRD_PARTY_NOTICES.txt";

const OWN_CODE = [join(ROOT, "lib/"), join(ROOT, "deno.json")];

function notice(title: string, text: string): string {
  return `${"=".repeat(80)}\n${title}\n\n${text.trim()}\n\n`;
}

function packageOf(path: string): { title: string; folder: string } {
  for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
    const manifest = join(folder, "package.json");
    // A package.json without a name and a version only sets the module type of a subfolder.
    const { name, version } = existsSync(manifest) && JSON.parse(Deno.readTextFileSync(manifest));
    if (name && version) return { title: `${name} ${version}`, folder };
  }
  throw new Error(`Cannot find the licence of ${path}: it is bundled, but is not in an npm package`);
}

function licenceIn(folder: string): string {
  const names = [...Deno.readDirSync(folder)]
    .filter(({ name, isFile }) => isFile && /^(licen[cs]e|copying|notice)/i.test(name))
    .map(({ name }) => name).sort();
  if (names.length === 0) throw new Error(`Cannot find a licence file in ${folder}, which is bundled`);
  return names.map((name) => Deno.readTextFileSync(join(folder, name))).join("\n");
}

/** `sources` are the files that went into a bundle. It fails rather than leave a package out. */
export function bundleNotices(sources: string[]): string {
  const packages = sources.filter((path) => !OWN_CODE.some((own) => path.startsWith(own))).map(packageOf);
  const notices = [...new Map(packages.map(({ title, folder }) => [title, folder]))]
    .map(([title, folder]) => notice(title, licenceIn(folder)));
  return `decisionscope includes the following third-party software.\n\n${notices.sort().join("")}`;
}

/** An executable also contains the Deno runtime. */
export function executableNotices(sources: string[]): string {
  const licence = Deno.readTextFileSync(new URL("./deno_license.txt", import.meta.url));
  const title = "Deno (its source, at https://github.com/denoland/deno, names its own dependencies)";
  return bundleNotices(sources) + notice(title, licence);
}
