import { singleQuote } from "../render/shell_quote.ts";
import type { FlagWord, Vocabulary } from "./vocabulary.ts";

export function fish({ commands, globalFlags, standaloneFlags }: Vocabulary): string {
  const noCommand = `-n 'not __fish_seen_subcommand_from ${commands.map(({ name }) => name).join(" ")}'`;
  const rules = [
    "-f",
    ...globalFlags.map(ruleOf),
    ...standaloneFlags.map((flag) => `${noCommand} ${ruleOf(flag)}`),
    ...commands.flatMap(({ name, summary, flags, operandChoices, takesFiles, filesFlag }) => {
      const inCommand = `-n '__fish_seen_subcommand_from ${name}'`;
      return [
        `${noCommand} -a ${name} -d ${singleQuote(summary)}`,
        ...flags.map((flag) => `${inCommand} ${ruleOf(flag)}`),
        ...takesFiles ? [`${inCommand} -F`] : [],
        ...filesFlag ? [`${inCommand} -n 'contains -- ${filesFlag} (commandline -opc)' -F`] : [],
        ...operandChoices.map((choice) => `${inCommand} -a ${choice}`),
      ];
    }),
  ];
  return rules.map((rule) => `complete -c decisionscope ${rule}\n`).join("");
}

function ruleOf({ name, summary, takesValue, isList, isFile, choices }: FlagWord): string {
  if (isFile) return `-l ${name} -d ${singleQuote(summary)} -r -F`;
  const words = choices.join(" ");
  const values = isList ? `(__fish_append , ${words})` : words;
  return `-l ${name} -d ${singleQuote(summary)}${takesValue ? ` -x -a ${singleQuote(values)}` : ""}`;
}
