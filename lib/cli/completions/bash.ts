import type { FlagWord, Vocabulary } from "./vocabulary.ts";

export function bash({ commands, globalFlags, standaloneFlags }: Vocabulary): string {
  const dashed = (flags: FlagWord[]) => flags.map(({ name }) => `--${name}`);
  const everyFlag = [...globalFlags, ...commands.flatMap((command) => command.flags)];
  const valueCases = new Set(
    everyFlag.filter((flag) => flag.takesValue).map(({ name, choices, isList }) =>
      `    --${name}) words="${choices.join(" ")}"${
        isList ? `; [[ $current == *,* ]] && before=\${current%,*},` : ""
      } ;;`
    ),
  );
  const commandCases = commands.map(({ name, flags, operandChoices }) =>
    `        ${name}) words="${[...operandChoices, ...dashed([...flags, ...globalFlags])].join(" ")}" ;;`
  );
  const names = commands.map((command) => command.name);
  return `_decisionscope() {
  local current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} word command= words= before=
  # bash splits --flag=value into three words.
  [[ $current == = ]] && current=
  [[ $previous == = ]] && previous=\${COMP_WORDS[COMP_CWORD-2]}
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $word in ${names.join("|")}) command=$word; break ;; esac
  done
  case $previous in
${[...valueCases].join("\n")}
    "<"|">"|">>") COMPREPLY=(); compopt -o default 2>/dev/null; return ;;
    *)
      case $command in
${commandCases.join("\n")}
        *) words="${[...names, ...dashed([...globalFlags, ...standaloneFlags])].join(" ")}" ;;
      esac ;;
  esac
  COMPREPLY=($(compgen -P "$before" -W "$words" -- "\${current#"$before"}"))
}
complete -F _decisionscope decisionscope
`;
}
