/**
 * `deno task package --repository ADDRESS [--privacy-policy ADDRESS] [--target T]… [--dist FOLDER]`: turns the
 * compiled executables into `release/` in that folder: an archive and an MCPB bundle for each, the npm
 * package, `server.json` and `SHA256SUMS`.
 */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { type ManifestOptions, packBundle } from "./mcpb.ts";
import { NOTICES_FILE } from "./notices.ts";
import { repositoryAt, serverJson } from "./server_json.ts";
import {
  archiveName,
  builtName,
  checkTarget,
  installedName,
  isWindows,
  NPM_TARBALL,
  TARGETS,
} from "./targets.ts";
import { emptyFolder, ROOT, run, runScript, scratch } from "../shell.ts";
import { packForNpm } from "./npm_package.ts";

async function packTarget(
  target: string,
  { dist, release, ...options }: { dist: string; release: string } & ManifestOptions,
): Promise<void> {
  using staging = scratch();
  const program = installedName(target);
  const contents = {
    [program]: join(dist, builtName(target)),
    LICENSE: join(ROOT, "LICENSE"),
    [NOTICES_FILE]: join(dist, NOTICES_FILE),
  };
  for (const [name, source] of Object.entries(contents)) {
    await Deno.copyFile(source, join(staging.path, name));
  }
  await Deno.chmod(join(staging.path, program), 0o755);
  const archiver = isWindows(target) ? ["zip", "-q"] : ["tar", "-czf"];
  await run([...archiver, join(release, archiveName(target)), ...Object.keys(contents)], {
    cwd: staging.path,
  });
  await packBundle(staging.path, {
    target,
    output: join(release, `decisionscope-${target}.mcpb`),
    ...options,
  });
}

function checksumOf(folder: string, name: string): { name: string; sha256: string } {
  return { name, sha256: createHash("sha256").update(Deno.readFileSync(join(folder, name))).digest("hex") };
}

await runScript(async () => {
  const { values } = parseArgs({
    options: {
      repository: { type: "string" },
      "privacy-policy": { type: "string" },
      target: { type: "string", multiple: true },
      dist: { type: "string" },
    },
  });
  const repository = repositoryAt(values.repository);
  const dist = resolve(values.dist ?? join(ROOT, "dist"));
  const targets = values.target?.map(checkTarget) ?? TARGETS;
  const missing = targets.find((target) => !existsSync(join(dist, builtName(target))));
  if (missing) {
    throw new Error(`${builtName(missing)} is not in ${dist}. Run deno task compile --target ${missing}`);
  }

  const privacyPolicy = values["privacy-policy"];
  if (!privacyPolicy) {
    console.error(
      "Warning: with no --privacy-policy, the bundles lack the privacy_policies that MCPB asks for",
    );
  }

  const release = await emptyFolder(join(dist, "release"));
  for (const target of targets) await packTarget(target, { dist, release, privacyPolicy });
  await packForNpm(join(release, NPM_TARBALL), repository);
  const packed = [...Deno.readDirSync(release)].map(({ name }) => name).sort().map((name) =>
    checksumOf(release, name)
  );
  const bundles = packed.filter(({ name }) => name.endsWith(".mcpb"));
  await Deno.writeTextFile(
    join(release, "server.json"),
    `${JSON.stringify(serverJson(repository, bundles), null, 2)}\n`,
  );
  const sums = [...packed, checksumOf(release, "server.json")].map(({ name, sha256 }) =>
    `${sha256}  ${name}\n`
  ).join("");
  await Deno.writeTextFile(join(release, "SHA256SUMS"), sums);
  console.log(sums.trimEnd());
});
