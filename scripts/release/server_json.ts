/** `server_json.ts FILE [SCHEMA_FILE]` checks an entry. Without a schema file, the one it names is downloaded. */
import { checkAgainstSchema } from "../../tooling/release/server_json.ts";
import { runScript } from "../../tooling/shell.ts";

async function downloadSchema(url: string): Promise<object> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Cannot download the schema at ${url}: HTTP ${response.status}`);
  return response.json();
}

await runScript(async () => {
  const [entry, schema] = Deno.args.map((path) => JSON.parse(Deno.readTextFileSync(path)));
  if (!entry) throw new Error("Name the server.json to check");
  checkAgainstSchema(entry, schema ?? await downloadSchema(entry.$schema));
  console.log(`${Deno.args[0]} fits its schema`);
});
