/**
 * The executable's entry point. Its permissions are fixed at build time, so they allow any host, any file and git. The
 * endpoint and the files are known only now, so the program runs in a worker that may reach only those, and the
 * launcher gives up its own permissions. No third-party code runs here.
 */
import { resolveAddress } from "../settings/address.ts";
import { TOKEN_VARIABLE, URL_VARIABLE } from "../settings/names.ts";
import { findFlag, tokenize } from "../startup/command_line.ts";
import { dropDefaultAccess } from "../startup/default_access.ts";
import { dropGitAndHome } from "../startup/file_access.ts";
import { needsOf } from "../startup/needs.ts";
import { ownSurroundings, prepare, type PreparedRun } from "../startup/prepare.ts";
import { supervise } from "../startup/supervise.ts";
import { EXIT } from "../support/exit_codes.ts";
import { hostAndPort } from "../support/url.ts";
import { LOADED } from "./worker_protocol.ts";

function allowedHosts(): string[] {
  try {
    return [hostAndPort(resolveAddress({ allowHttp: Boolean(findFlag(line, "allow-http")) }))];
  } catch {
    // The worker finds the same problem, and reports it if its command needs the address.
    return [];
  }
}

function startWorker(prepared: PreparedRun): void {
  const allowed = { net: allowedHosts(), env: [TOKEN_VARIABLE, URL_VARIABLE], ...prepared.fileAccess.paths };
  // A permission that is not named is denied, but an empty list can mean "everything".
  const permissions = Object.fromEntries(Object.entries(allowed).filter(([, list]) => list.length > 0));
  dropGitAndHome();
  // The worker is beside this file once both are bundled.
  const worker = new Worker(new URL("./worker.js", import.meta.url), {
    type: "module",
    deno: { permissions },
  });
  for (const name of ["net", "env", "write"] as const) Deno.permissions.revokeSync({ name });

  worker.onerror = (event) => {
    event.preventDefault();
    exit("crashed");
  };
  worker.onmessage = ({ data }) => {
    if (data !== LOADED) exit(data);
    // Under `deno run`, loading the worker's code needs this permission.
    Deno.permissions.revokeSync({ name: "read" });
    worker.postMessage(prepared);
  };
}

const line = tokenize(Deno.args);
export const { exit, stopBlocking } = supervise(needsOf(line));
dropDefaultAccess();
// Not awaited, so that the npm package's launcher can end the process meanwhile.
prepare(line, ownSurroundings(stopBlocking)).then((prepared) =>
  prepared.isDone ? exit(EXIT.ok) : startWorker(prepared)
);
