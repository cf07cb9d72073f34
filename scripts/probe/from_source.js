// Narrows its permissions as cli.ts does, then runs a probe in place of the program.
import { fileGrants, narrowOwnPermissions } from "../../lib/cli/files/grants.ts";
import { dropDefaultAccess } from "../../lib/cli/startup/default_access.ts";
import { runProbe } from "./attempts.js";

narrowOwnPermissions(fileGrants(Deno.args));
dropDefaultAccess();
await runProbe();
