/** The npm package: the executable's bundle and launcher, and a command that starts them on Deno's own package. */
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import entry from "../../server.json" with { type: "json" };
import { bundle, LAUNCHER_FLAGS } from "../build.ts";
import { type Repository, serverName } from "./server_json.ts";
import { ROOT, run } from "../shell.ts";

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
    engines: { node: ">=20" },
    dependencies: { deno: DENO_VERSION },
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
  const staging = await Deno.makeTempDir();
  try {
    await bundle(join(staging, "bundle"), { launcher: "lib/executable/npm/launcher.ts" });
    for (const [name, source] of Object.entries(COPIED)) {
      await Deno.copyFile(join(ROOT, source), join(staging, name));
    }
    await Deno.writeTextFile(join(staging, "package.json"), JSON.stringify(manifest(repository), null, 2));
    await run(["npm", "pack"], { cwd: staging });
    await Deno.copyFile(join(staging, `decisionscope-cli-${config.version}.tgz`), output);
  } finally {
    await Deno.remove(staging, { recursive: true });
  }
}
