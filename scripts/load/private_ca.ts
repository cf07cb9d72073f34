import { join } from "node:path";
import { run } from "../shell.ts";

/** Makes a CA in `folder`, and a certificate from it for loopback. */
export async function privateCa(
  folder: string,
): Promise<{ caFile: string; tls: { cert: string; key: string } }> {
  const issue = (name: string, ...more: string[]) =>
    run([
      ..."openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" "),
      ...["-subj", `/CN=${name}`, "-keyout", `${name}.key`, "-out", `${name}.pem`, ...more],
    ], { cwd: folder });
  await issue("ca");
  const extensions = ["basicConstraints=CA:FALSE", "subjectAltName=IP:127.0.0.1"];
  await issue(
    "server",
    "-CA",
    "ca.pem",
    "-CAkey",
    "ca.key",
    ...extensions.flatMap((text) => ["-addext", text]),
  );
  const [cert, key] = ["server.pem", "server.key"].map((name) => Deno.readTextFileSync(join(folder, name)));
  return { caFile: join(folder, "ca.pem"), tls: { cert, key } };
}
