// Narrows its permissions as cli.ts does, then runs a probe in place of the program.
import { fileGrants, narrowOwnPermissions } from "../../lib/startup/grants.ts";
import { dropDefaultAccess } from "../../lib/startup/default_access.ts";
import { runProbe } from "./attempts.js";

narrowOwnPermissions(fileGrants(Deno.args));
dropDefaultAccess();
await runProbe();
