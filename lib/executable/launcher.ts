/**
 * The executable's start. Its permissions are fixed at build time, and so allow any host; the endpoint is known
 * only now. So the program runs in a worker that may reach that one host and port, and this gives up the rest.
 * No third-party code runs here.
 */
import { hostAndPort } from "../support/url.ts";
import { resolveAddress } from "../client/address.ts";
import { TOKEN_VARIABLE, URL_VARIABLE } from "../record/access.ts";

function allowedHosts(): string[] | false {
  try {
    return [hostAndPort(resolveAddress({ allowHttp: Deno.args.includes("--allow-http") }))];
  } catch {
    // The worker meets the same fault, and reports it if its command needs the address.
    return false;
  }
}

function fail(): never {
  console.error(
    "Error: decisionscope stopped unexpectedly\nThis is a bug in it. Please report it, with what you ran",
  );
  Deno.exit(1);
}

// A worker that ends without a word leaves nothing to wait for, and Deno would then exit 0.
addEventListener("unload", fail);

// A permission that is not named here is denied. The worker stands beside this file once both are bundled.
const permissions = { net: allowedHosts(), env: [TOKEN_VARIABLE, URL_VARIABLE] };
const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module", deno: { permissions } });
for (const name of ["net", "env"] as const) Deno.permissions.revokeSync({ name });

worker.onerror = (event) => {
  event.preventDefault();
  removeEventListener("unload", fail);
  fail();
};
worker.onmessage = ({ data: exitCode }) => {
  removeEventListener("unload", fail);
  if (![0, 1, 2, 3].includes(exitCode)) fail();
  Deno.exit(exitCode);
};
