/** The MCPB bundle: one executable, and the manifest that tells a host how to start it. */
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { TOKEN_VARIABLE, URL_VARIABLE } from "../../lib/record/access.ts";
import { PRODUCT } from "../../lib/cli/product.ts";
import { TOOLS } from "../../lib/record/tools.ts";
import entry from "../../server.json" with { type: "json" };
import { run } from "../shell.ts";
import { installedName, isWindows } from "./targets.ts";

export const MCPB = ["npx", "--yes", "@anthropic-ai/mcpb@2.1.2"];

export function manifestFor(target: string): object {
  const [token, url] = entry.packages[0].environmentVariables;
  const program = installedName(target);
  return {
    manifest_version: "0.3",
    ...PRODUCT,
    description: entry.description,
    author: { name: "The decisionscope authors" },
    license: config.license,
    server: {
      type: "binary",
      entry_point: program,
      mcp_config: {
        command: `\${__dirname}/${program}`,
        args: ["mcp"],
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
      // A host passes on a setting that was left empty, and a blank address is an error.
      url: {
        type: "string",
        title: "Address",
        description: url.description,
        default: url.default,
        required: true,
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
  { target, output }: { target: string; output: string },
): Promise<void> {
  const manifest = join(folder, "manifest.json");
  await Deno.writeTextFile(manifest, JSON.stringify(manifestFor(target), null, 2));
  await run([...MCPB, "validate", manifest]);
  await run([...MCPB, "pack", folder, output]);
}
