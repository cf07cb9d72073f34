import type { FlagWord, Vocabulary } from "./vocabulary.ts";

export function bash({ commands, globalFlags, standaloneFlags }: Vocabulary): string {
  const dashed = (flags: FlagWord[]) => flags.map(({ name }) => `--${name}`);
  const valueCases = (command: string, flags: FlagWord[]) =>
    flags.filter((flag) => flag.takesValue).map(({ name, choices, isList, isFile }) => {
      const prefix = isList ? `; [[ $current == *,* ]] && before=\${current%,*},` : "";
      return `    ${command}:--${name}) ${isFile ? "files=1" : `words="${choices.join(" ")}"${prefix}`} ;;`;
    });
  const commandCases = commands.map(({ name, flags, operandChoices, takesFiles, filesFlag }) => {
    const words = [...operandChoices, ...dashed([...flags, ...globalFlags])].join(" ");
    const hasFlag = filesFlag ? ` && " \${COMP_WORDS[*]} " == *" ${filesFlag} "*` : "";
    const files = takesFiles || filesFlag ? `; [[ $current != -*${hasFlag} ]] && files=1` : "";
    return `    ${name}:*) words="${words}"${files} ;;`;
  });
  const names = commands.map((command) => command.name);
  return `_decisionscope() {
  local current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} word command= words= before= files=
  # bash splits --flag=value into three words.
  [[ $current == = ]] && current=
  [[ $previous == = ]] && previous=\${COMP_WORDS[COMP_CWORD-2]}
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $word in ${names.join("|")}) command=$word; break ;; esac
  done
  case $command:$previous in
    *:"<"|*:">"|*:">>") files=1 ;;
${
    [
      ...valueCases("*", globalFlags),
      ...commands.flatMap(({ name, flags }) => valueCases(name, flags)),
      ...commandCases,
    ].join("\n")
  }
    *) words="${[...names, ...dashed([...globalFlags, ...standaloneFlags])].join(" ")}" ;;
  esac
  if [[ $files ]]; then
    local IFS=$'\\n'
    compopt -o filenames -o default 2>/dev/null
    COMPREPLY=($(compgen -f -- "$current"))
  else
    COMPREPLY=($(compgen -P "$before" -W "$words" -- "\${current#"$before"}"))
  fi
}
complete -F _decisionscope decisionscope
`;
}
