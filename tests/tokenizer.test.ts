/** The tokenizer and the commands' needs load before the schemas, so these tests keep them in step. */
import assert from "node:assert/strict";
import { checkCommandLine } from "../lib/cli/arguments.ts";
import { allCommands } from "../lib/cli/command_table.ts";
import { flagsOf, globalFlags, isPath } from "../lib/cli/context/command.ts";
import { FLAGS_WITH_VALUES, tokenize } from "../lib/startup/command_line.ts";
import { fileNamesIn } from "../lib/startup/needs.ts";
import { describeSchema } from "../lib/schemas/validation.ts";

Deno.test("the tokenizer knows exactly the flags that take a value", async () => {
  const fields = [{ flags: globalFlags }, ...Object.values(await allCommands())]
    .flatMap((command) => Object.entries(flagsOf(command)));
  for (const [name, { type }] of fields) {
    assert.equal(FLAGS_WITH_VALUES.includes(name), type !== "boolean", name);
  }
  for (const name of FLAGS_WITH_VALUES) assert.ok(fields.some(([known]) => known === name), name);
});

Deno.test("a value that starts with a dash does not hide the file after it", () => {
  assert.deepEqual(fileNamesIn(tokenize(["list", "--search", "-10% a year", "--log", "c.ndjson"])), [
    "c.ndjson",
  ]);
});

Deno.test("the files that get permission are the ones that the command's schema gets", async () => {
  const commands = await allCommands();
  const tried = new Set();
  for (const [name, command] of Object.entries(commands)) {
    const fields = describeSchema(command.flags).properties ?? {};
    const pathKeys = Object.keys(fields).filter((key) => isPath(fields[key]));
    if (pathKeys.length === 0) {
      assert.deepEqual(fileNamesIn(tokenize([name, "a", "--file=b", "--log=c"])), [], name);
    }

    const sample = (field) =>
      (field.items ?? field).enum?.[0] ?? ((field.items ?? field).type === "string" ? "7d" : "1");
    const flags = Object.entries({ ...flagsOf({ flags: globalFlags }), ...flagsOf(command) })
      .filter(([flag]) => !pathKeys.includes(flag) && flag !== "help")
      .flatMap(([flag, field]) =>
        field.type === "boolean"
          ? [[`--${flag}`]]
          : [[`--${flag}`, sample(field)], [`--${flag}=${sample(field)}`]]
      );
    const namings = pathKeys.flatMap((key) => {
      if (key === command.operandWith?.operand) return [[`--${command.operandWith.flag}`, "a b", "c"]];
      return key === command.operand ? [["a b"], ["--", "-x"]] : [[`--${key}`, "a b"], [`--${key}=-x`]];
    });
    const lines = flags.flatMap((flag) =>
      namings.flatMap((
        naming,
      ) => [[name, ...flag, ...naming], [name, ...naming, ...flag], [...flag, name, ...naming]])
    );
    for (const argv of lines) {
      const parsed = await checkCommandLine(tokenize(argv)).catch(() => undefined);
      if (!parsed) continue;
      tried.add(name);
      assert.deepEqual(
        fileNamesIn(tokenize(argv)),
        pathKeys.flatMap((key) => parsed.args[key] ?? []),
        argv.join(" "),
      );
    }
  }
  assert.deepEqual(tried, new Set(["pin", "verify", "list", "mirror", "hook"]));
});
