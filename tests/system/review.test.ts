/** The review of changed pins, in a real terminal. */
import assert from "node:assert/strict";
import { createTestRecord } from "../../lib/testing/mod.ts";
import { FROM_SOURCE_WITH_FILES } from "../../scripts/shell.ts";
import { folderWith } from "../support/folder.ts";
import { pin2Of } from "../support/pins.ts";
import { exits, run, until } from "../support/process.ts";
import { pinOf, toLines } from "../support/samples.ts";
import { serveRecord } from "../support/servers.ts";
import { FORMS } from "./built.ts";

for (const [form, program] of Object.entries({ source: FROM_SOURCE_WITH_FILES, ...FORMS })) {
  Deno.test(`the ${form} saves what was accepted before Ctrl-C, and takes no key that was typed early`, async () => {
    const pins = [pinOf("dark mode", "Old."), pinOf("offline", "Old."), pinOf("GitHub", "Old.")];
    using folder = folderWith({ d: toLines(pins) });
    using home = folderWith();
    using server = serveRecord(createTestRecord());
    const options = {
      program: ["tmux", "-u", "-f", "/dev/null", "-S", home.at("socket")],
      cwd: folder.path,
      env: server.env,
    };
    const tmux = async (...args) => exits(await run(args, options), 0).stdout;
    const shows = (text) => until(async () => (await tmux("capture-pane", "-p")).includes(text));

    const script = `trap : INT; "$@" pin --refresh --file d; echo "exit $?."; read _`;
    await tmux("new-session", "-d", "-x", "60", "-y", "80", "sh", "-c", script, "sh", ...program);
    try {
      for (
        const [prompt, ...keys] of [["(1/3) Accept?", "y", "Enter", "y", "Enter", "y"], [
          "(2/3) Accept?",
          "Enter",
        ], [
          "(3/3) Accept?",
          "C-c",
        ]]
      ) {
        await shows(prompt);
        await tmux("send-keys", ...keys);
      }
      await shows("exit 130.");
      assert.match(
        await tmux("capture-pane", "-p"),
        /Do not ship offline[^]*Conflict resolution[^]*Kenji[^]*slack.example/,
      );
    } finally {
      await tmux("kill-server");
    }
    assert.equal(
      folder.read("d"),
      toLines(
        pins.with(
          0,
          pin2Of("dark mode", "Ship dark mode in the March release.", {
            org_id: "org_demo",
            id: "d00000008",
          }),
        ),
      ),
    );
    assert.deepEqual(folder.names(), ["d"]);
  });
}
