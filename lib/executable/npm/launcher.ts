/** The npm package's launcher: the executable's, which also ends when the command on Node does. */
import process from "node:process";
import { EXIT } from "../../support/exit_codes.ts";
import { exit } from "../launcher.ts";

// The channel closes however Node ends, also by SIGKILL, which it cannot pass on.
process.once("disconnect", () => exit(EXIT.terminated));
// The channel must not keep a launcher alive whose worker has gone.
process.channel?.unref();
