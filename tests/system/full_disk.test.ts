/** A disk that really is full: a small tmpfs in a mount namespace of its own. It needs root. */
import assert from "node:assert/strict";
import { PlainEndpoint } from "../../scripts/load/endpoint.ts";
import { idOf } from "../../scripts/load/payloads.ts";
import { exits, run, scratch } from "../support/process.ts";
import { jsonLines } from "../support/samples.ts";
import { FORMS } from "./built.ts";

async function onSmallDisk(program, script) {
  using folder = scratch();
  await using endpoint = new PlainEndpoint();
  endpoint.changes = 1000;
  const setUp = `mount -t tmpfs -o size=256k tmpfs "$PWD"; cd "$PWD"`;
  const args = ["--mount", "sh", "-ec", `${setUp}\n${script}`, "sh", ...program];
  return exits(await run(args, { program: ["unshare"], cwd: folder.path, env: endpoint.env }), 0);
}

for (const [form, program] of Object.entries(FORMS)) {
  Deno.test(`on a full disk the ${form} leaves a pin file as it was`, async () => {
    const { stdout, stderr } = await onSmallDisk(
      program,
      `"$@" pin a --file d
      cat /dev/zero > filler || true
      "$@" pin b --file d || echo "exit $?"
      ls; cat d`,
    );
    assert.match(stdout, /^exit 1\nd\nfiller\n[^\n]*"question":"a"[^\n]*\n$/);
    assert.match(stderr, /Cannot write to d: No space left/);
  });

  Deno.test(`on a full disk the ${form} leaves a whole log, which the next run completes`, async () => {
    const { stdout, stderr } = await onSmallDisk(
      program,
      `"$@" mirror log || echo "exit $?" >&2
      jq empty log
      mount -o remount,size=2m "$PWD"
      "$@" mirror log; cat log`,
    );
    assert.match(stderr, /Cannot write to log: No space left[^]*exit 1/);
    assert.deepEqual(
      jsonLines(stdout).flatMap(({ change }) => change?.decision_id ?? []),
      Array.from({ length: 1000 }, (_, n) => idOf(n)),
    );
  });
}
