import { singleQuote } from "../render/shell_quote.ts";
import type { FlagWord, Vocabulary } from "./vocabulary.ts";

export function zsh({ commands, globalFlags, standaloneFlags }: Vocabulary): string {
  const commandCases = commands.map(({ name, flags, operandChoices, takesFiles, filesFlag }) => {
    // Without the guard, zsh takes a flag's start for free text too, and will not complete it.
    const choices = operandChoices.length > 0 ? `(${operandChoices.join(" ")})` : `_guard "^-*"`;
    const filesAfterFlag = filesFlag && `{(( $+opt_args[${filesFlag}] )) && _files}`;
    const operand = singleQuote(`*: :${takesFiles ? "_files" : filesAfterFlag ?? choices}`);
    return `    ${name}) _arguments -S $globals ${[...flags.map(specOf), operand].join(" ")} ;;`;
  });
  return `#compdef decisionscope
_decisionscope() {
  local context state state_descr line
  local -A opt_args
  local -a globals=(${globalFlags.map(specOf).join(" ")})
  local -a subcommands=(${commands.map(({ name, summary }) => singleQuote(`${name}:${summary}`)).join(" ")})
  _arguments $globals ${standaloneFlags.map(specOf).join(" ")} '1: :->command' '*:: :->rest' && return
  [[ $state == command ]] && { _describe command subcommands; return }
  case $words[1] in
${commandCases.join("\n")}
  esac
}
# Loaded from fpath, this file is the function's body; sourced, it registers the function.
if [[ $funcstack[1] == _decisionscope ]]; then _decisionscope "$@"; else compdef _decisionscope decisionscope; fi
`;
}

function specOf({ name, summary, takesValue, isList, isFile, choices }: FlagWord): string {
  const described = `[${summary.replace(/[[\]:\\]/g, "\\$&")}]`;
  if (!takesValue) return singleQuote(`--${name}${described}`);
  const words = choices.join(" ");
  const action = isList ? `_values -s , ${name} ${words}` : words ? `(${words})` : isFile ? "_files" : " ";
  return singleQuote(`--${name}=${described}:${name}:${action}`);
}
