import type { FlagWord, Vocabulary } from "./vocabulary.ts";

export function powershell({ commands, globalFlags, standaloneFlags }: Vocabulary): string {
  const list = (words: string[]) => `@(${words.map((word) => `'${word}'`).join(", ")})`;
  const dashed = (flags: FlagWord[]) => flags.map(({ name }) => `--${name}`);
  const values = (command: string, flags: FlagWord[]) =>
    [...flags, ...globalFlags].filter((flag) => flag.takesValue)
      .map(({ name, choices }) => `    '${command} --${name}' = ${list(choices)}`);
  const takesFiles = commands.filter(({ takesFiles, filesFlag }) => takesFiles || filesFlag)
    .map(({ name, filesFlag }) =>
      `($command -eq '${name}'${filesFlag ? ` -and '${filesFlag}' -in $before` : ""})`
    );
  return `Register-ArgumentCompleter -Native -CommandName decisionscope, decisionscope.exe -ScriptBlock {
  param($current, $line, $cursor)
  $words = @{
    '' = ${list([...commands.map(({ name }) => name), ...dashed([...globalFlags, ...standaloneFlags])])}
${
    commands.map(({ name, flags, operandChoices }) =>
      `    '${name}' = ${list([...operandChoices, ...dashed([...flags, ...globalFlags])])}`
    ).join("\n")
  }
  }
  $values = @{
${[...values("", []), ...commands.flatMap(({ name, flags }) => values(name, flags))].join("\n")}
  }
  $before = @($line.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { "$_" })
  $command = "$($before | Where-Object { $words.ContainsKey($_) } | Select-Object -First 1)"
  $offered = $values["$command $($before[-1])"]
  # PowerShell keeps --flag=value as one word.
  if ($current -match '^(--[^=]+)=') {
    $flag = $Matches[1]
    $offered = @($values["$command $flag"] | Where-Object { $_ } | ForEach-Object { "$flag=$_" })
  }
  if ($null -eq $offered) {
    # With nothing offered, PowerShell completes file names.
    if ((${takesFiles.join(" -or ")}) -and $current -notlike '-*') { return }
    $offered = $words[$command]
  }
  $offered | Where-Object { $_.StartsWith($current) } |
    ForEach-Object { [System.Management.Automation.CompletionResult]::new($_) }
}
`;
}
