/** The manual's pre-push gate, and the changelog's repair for Git LFS, run as they are printed. */
import assert from "node:assert/strict";
import { blocksUnder, page } from "../support/docs.ts";
import { exits } from "../support/process.ts";
import { workplace } from "../support/workplace.ts";
import { PATH } from "./built.ts";

const [INSTALL] = page("docs/install.md").match(/pre-commit install[^`]*/);
const [ADD_LFS] = blocksUnder("docs/gates.md", "Gate a push");
const [SKIP] = page("docs/gates.md").match(/SKIP=[^`]*/);
const TRACK = `git lfs track "*.bin"`;

/** A project with a bare remote. */
async function setUp(stack) {
  const place = stack.use(await workplace(PATH));
  const succeeds = async (script) => exits(await place.sh(`set -e; ${script}`), 0).stdout;
  await succeeds(`git init --bare ../remote.git && git remote add origin "file://$HOME/remote.git"`);
  return {
    ...place,
    succeeds,
    commitLarge: (text) => succeeds(`echo ${text} > large.bin && git add . && git commit -m Large`),
    largeIn: (branch) =>
      succeeds(`git clone -q -b ${branch} ../remote.git ../${branch} && cat ../${branch}/large.bin`),
  };
}

const SETUPS = {
  "alone": `pre-commit install; ${INSTALL}`,
  "after Git LFS": `git lfs install; ${TRACK}; ${INSTALL}`,
  "before Git LFS": `${INSTALL}; ${ADD_LFS} ${TRACK}`,
};

for (const [name, install] of Object.entries(SETUPS)) {
  Deno.test(`pre-commit ${name}: a clone gets the large file, and a reversal stops a push but no commit`, async () => {
    await using stack = new AsyncDisposableStack();
    const { record, sh, write, pin, succeeds, commitLarge, largeIn } = await setUp(stack);
    await write(".pre-commit-config.yaml", blocksUnder("docs/install.md", "With pre-commit")[0]);
    await succeeds(install);
    await pin("Who owns pricing?", "services/billing/decisions.lock");
    await pin("Are we shipping dark mode?", "services/web/decisions.lock");
    await commitLarge("first");
    assert.equal((await succeeds("git show HEAD:large.bin")).startsWith("version "), name.includes("LFS"));
    const push = (branch) => sh(`cd services/billing && git push origin HEAD:${branch}`);

    assert.match(exits(await push("before"), 0).stdout, /still stand\.+Passed/);
    assert.equal(await largeIn("before"), "first\n");
    record.supersede("dark mode", { answer: "Do not ship dark mode." });
    await commitLarge("second");
    assert.match(exits(await push("after"), 1).stdout, /exit code: 3[^]*Do not ship dark mode/);
    assert.equal((await succeeds("git -C ../remote.git branch")).trim(), "before");

    record.injectFault({ status: 503 }, { times: Infinity });
    await commitLarge("third");
    await succeeds(`${SKIP} origin HEAD:skipped`);
    assert.equal(await largeIn("skipped"), "third\n");
  });
}

Deno.test("the changelog's repair uploads the large files of a branch that only the remote has", async () => {
  await using stack = new AsyncDisposableStack();
  const { succeeds, commitLarge, largeIn } = await setUp(stack);
  await succeeds(`git lfs install; ${TRACK}; git add .; git commit -m Track; git switch --create gone`);
  await commitLarge("first");
  await succeeds("git push --no-verify origin main gone; git switch main; git branch -D gone");

  await succeeds(page("CHANGELOG.md").match(/^git fetch && git lfs push .*/m)[0]);
  assert.equal(await largeIn("gone"), "first\n");
});
