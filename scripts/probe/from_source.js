// Narrows its permissions as cli.ts does, then runs a probe in place of the program.
import { tokenize } from "../../lib/startup/command_line.ts";
import { narrowOwnPermissions } from "../../lib/startup/file_access.ts";
import { prepare } from "../../lib/startup/prepare.ts";
import { dropDefaultAccess } from "../../lib/startup/default_access.ts";
import { runProbe } from "./attempts.js";

narrowOwnPermissions((await prepare(tokenize(Deno.args))).fileAccess);
dropDefaultAccess();
await runProbe();
