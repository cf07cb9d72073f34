/**
 * The MCP registry's entry: the `server.json` at the root, with what only a release knows filled in.
 * `server_json.ts FILE [SCHEMA_FILE]` checks one. Without a schema file, the one that it names is downloaded.
 */
import { Ajv } from "ajv";
import config from "../../deno.json" with { type: "json" };
import template from "../../server.json" with { type: "json" };
import { runScript } from "../shell.ts";

export interface Repository {
  url: string;
  owner: string;
}

export function repositoryAt(url: string | undefined): Repository {
  const [, owner] = url?.match(/^https:\/\/github\.com\/([\w-]+)\/[\w.-]+$/) ?? [];
  if (url && owner) return { url, owner };
  throw new Error("--repository needs the repository's address on GitHub, with its owner and name");
}

export function serverName({ owner }: Repository): string {
  return template.name.replace("OWNER", owner);
}

export function serverJson(repository: Repository, bundles: { name: string; sha256: string }[]): object {
  const [npm] = template.packages;
  // No version here: the address has it, and some versions of the registry refuse one on an MCPB package.
  const mcpb = bundles.map(({ name, sha256 }) => ({
    registryType: "mcpb",
    identifier: `${repository.url}/releases/download/v${config.version}/${name}`,
    fileSha256: sha256,
    transport: npm.transport,
    environmentVariables: npm.environmentVariables,
  }));
  return {
    ...template,
    name: serverName(repository),
    version: config.version,
    repository: { url: repository.url, source: "github" },
    packages: [{ ...npm, version: config.version }, ...mcpb],
  };
}

export function checkAgainstSchema(entry: unknown, schema: object): void {
  const ajv = new Ajv({
    strict: false,
    allErrors: true,
    formats: { uri: (text: string) => URL.canParse(text) },
  });
  if (!ajv.validate(schema, entry)) {
    throw new Error(`server.json does not fit its schema: ${ajv.errorsText()}`);
  }
}

async function downloadSchema(url: string): Promise<object> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Cannot download the schema at ${url}: HTTP ${response.status}`);
  return response.json();
}

if (import.meta.main) {
  await runScript(async () => {
    const [entry, schema] = Deno.args.map((path) => JSON.parse(Deno.readTextFileSync(path)));
    if (!entry) throw new Error("Name the server.json to check");
    checkAgainstSchema(entry, schema ?? await downloadSchema(entry.$schema));
    console.log(`${Deno.args[0]} fits its schema`);
  });
}
