/** The MCPB bundle: one executable, and the manifest that tells a host how to start it. */
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { PRODUCT } from "../../lib/cli/context/product.ts";
import { TOKEN_VARIABLE, URL_VARIABLE } from "../../lib/settings/names.ts";
import { TOOLS } from "../../lib/record/tools.ts";
import entry from "../../server.json" with { type: "json" };
import { run } from "../shell.ts";
import { installedName, isWindows } from "./targets.ts";

export const MCPB_PACKAGE = "@anthropic-ai/mcpb@2.1.2";
export const MCPB = ["npx", "--yes", MCPB_PACKAGE];

export interface ManifestOptions {
  /** The address of the hosted service's privacy policy. */
  privacyPolicy?: string;
}

function startCommand(target: string): { command: string; args: string[] } {
  const path = `\${__dirname}/${installedName(target)}`;
  if (isWindows(target)) return { command: path, args: ["mcp"] };
  // Claude Desktop may unpack files without their modes, at every install and update (modelcontextprotocol/mcpb#294).
  const script = '[ -x "$0" ] || command -p chmod u+x "$0"; exec "$0" mcp';
  return { command: "/bin/sh", args: ["-c", script, path] };
}

export function manifestFor(target: string, { privacyPolicy }: ManifestOptions = {}): object {
  const [token, url] = entry.packages[0].environmentVariables;
  return {
    manifest_version: "0.3",
    ...PRODUCT,
    description: entry.description,
    author: { name: "The decisionscope authors" },
    license: config.license,
    ...(privacyPolicy ? { privacy_policies: [privacyPolicy] } : {}),
    server: {
      type: "binary",
      entry_point: installedName(target),
      mcp_config: {
        ...startCommand(target),
        env: { [TOKEN_VARIABLE]: "${user_config.token}", [URL_VARIABLE]: "${user_config.url}" },
      },
    },
    tools: Object.entries(TOOLS).map(([name, { title }]) => ({ name, description: title })),
    user_config: {
      token: {
        type: "string",
        title: "Token",
        description: token.description,
        sensitive: true,
        required: true,
      },
      // Not required: a host starts no server until each required setting is saved, whatever its default.
      // A host passes on a field that was emptied, and the program refuses that blank address.
      url: {
        type: "string",
        title: "Address",
        description: url.description,
        default: url.default,
      },
    },
    compatibility: {
      platforms: [isWindows(target) ? "win32" : target.includes("darwin") ? "darwin" : "linux"],
    },
  };
}

/** Adds the manifest to a folder that holds the executable, validates it, and packs the folder. */
export async function packBundle(
  folder: string,
  { target, output, ...options }: { target: string; output: string } & ManifestOptions,
): Promise<void> {
  const manifest = join(folder, "manifest.json");
  await Deno.writeTextFile(manifest, JSON.stringify(manifestFor(target, options), null, 2));
  await run([...MCPB, "validate", manifest]);
  await run([...MCPB, "pack", folder, output]);
}
