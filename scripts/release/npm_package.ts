/** The npm package: the executable's bundle and launcher, and a command that starts them on Deno's own build. */
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import entry from "../../server.json" with { type: "json" };
import { bundle, LAUNCHER_FLAGS } from "../build.ts";
import { bundleNotices, NOTICES_FILE } from "./notices.ts";
import { type Repository, serverName } from "./server_json.ts";
import { ROOT, run, scratch } from "../shell.ts";
import { DENO_PACKAGES } from "./targets.ts";

const DENO_VERSION = "2.9.6";
const COPIED = {
  "command.cjs": "lib/executable/npm/command.cjs",
  "README.md": "README.md",
  LICENSE: "LICENSE",
};

function manifest(repository?: Repository): object {
  return {
    name: entry.packages[0].identifier,
    version: config.version,
    description: entry.description,
    license: config.license,
    type: "module",
    bin: { decisionscope: "command.cjs" },
    engines: { node: ">=16" },
    // The package `deno` would bring the same builds, but pnpm refuses its install script.
    optionalDependencies: Object.fromEntries(
      Object.values(DENO_PACKAGES).map((name) => [name, DENO_VERSION]),
    ),
    // Otherwise Yarn keeps the package in a zip file, which Deno cannot read.
    preferUnplugged: true,
    // The bundle has all its code, so Deno may download none, and look for none in the user's project.
    denoFlags: [...LAUNCHER_FLAGS, "--no-npm", "--no-remote"],
    // npm checks provenance against the address, and the MCP registry checks its entry against the name.
    ...repository && {
      repository: { type: "git", url: `git+${repository.url}.git` },
      mcpName: serverName(repository),
    },
  };
}

/** Writes the tarball to `output`. Without a repository it can be installed, but not released. */
export async function packForNpm(output: string, repository?: Repository): Promise<void> {
  using staging = scratch();
  const at = (name: string) => join(staging.path, name);
  const sources = await bundle(at("bundle"), { launcher: "lib/executable/npm/launcher.ts" });
  await Deno.writeTextFile(at(NOTICES_FILE), bundleNotices(sources));
  for (const [name, source] of Object.entries(COPIED)) await Deno.copyFile(join(ROOT, source), at(name));
  await Deno.writeTextFile(at("package.json"), JSON.stringify(manifest(repository), null, 2));
  await run(["npm", "pack"], { cwd: staging.path });
  await Deno.copyFile(at(`decisionscope-cli-${config.version}.tgz`), output);
}
