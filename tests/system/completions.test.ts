/** Each shell's own completion, set up as the manual says, and asked what it would offer. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { blocksUnder } from "../support/docs.ts";
import { bash, exits, scratch } from "../support/process.ts";
import { PATH } from "./built.ts";

const FILES = ["decisions.lock", "changes.ndjson", "my pins.lock"];

/** What is typed, and what its last word becomes, if anything. */
const CASES = [
  ["ver", "verify"],
  ["--timeout 5 doc", "doctor"],
  ["--ver", "--version"],
  ["ask --sur", "--surface"],
  ["--demo drain --res", "--resume"],
  ["verify --all", "--allow-http"],
  ["ask --type fo", "follow_up"],
  ["completions fi", "fish"],
  ["watch --status dropped,su", "dropped,superseded"],
  ["whoami --sur"],
  ["verify --format ju", "junit"],
  ["verify --format cs"],
  ["list --format cs", "csv"],
  ["list --format ju"],
  ["list --format=cs", "--format=csv"],
  ["verify dec", "decisions.lock"],
  ["verify decisions.lock my", "my pins.lock"],
  ["verify 'my p", "my pins.lock"],
  ["pin --refresh dec", "decisions.lock"],
  ["pin --refresh --acc", "--accept-all"],
  ["help ver", "verify"],
  ["pin question --file dec", "decisions.lock"],
  ["pin question --file my", "my pins.lock"],
  ["mirror cha", "changes.ndjson"],
  ["mirror my", "my pins.lock"],
  ["list --log cha", "changes.ndjson"],
  ["list --log my", "my pins.lock"],
];

const [SAVE_SCRIPTS, POWERSHELL_PROFILE] = blocksUnder("docs/install.md", "Completions");

/** bash and zsh complete only in a line editor, so this types into one: a tab, then a key that saves the line. */
const typeInto = (shell) =>
  `zsh -fc 'zmodload zsh/zpty; zpty z ${shell}; zpty -r z seen "*ready*"
    zpty -nw z "$LINE$(printf "\\t\\024")"; while zpty -r z seen; do :; done'
  typed=$(< ~/typed)
  [[ $typed == "$LINE" ]] || { eval "set -- $typed"; echo "\${!#}" | sed 's/[=,]$//'; }`;

/** Each script prints what the last word of `$LINE` becomes, without its quotes. */
const SHELLS = {
  bash: {
    startUp: {
      ".bashrc": `source ~/.local/share/bash-completion/completions/decisionscope
        bind -x '"\\C-t": echo "$READLINE_LINE" > ~/typed; exit'; PS1=ready`,
    },
    script: typeInto("bash -i"),
  },
  zsh: {
    startUp: {
      ".zshrc": `fpath=(~/.zfunc $fpath); autoload compinit; compinit -u
        save() { print -r -- $BUFFER > ~/typed; exit }; zle -N save; bindkey -e; bindkey "^T" save; PS1=ready`,
    },
    script: typeInto("zsh -di"),
  },
  fish: { startUp: {}, script: `fish -c 'complete -C "$LINE"' | cut -f1` },
  pwsh: {
    startUp: {
      ".config/powershell/Microsoft.PowerShell_profile.ps1": POWERSHELL_PROFILE,
      "complete.ps1": `$found = TabExpansion2 $env:LINE $env:LINE.Length
        $kept = $env:LINE.Substring(0, $found.ReplacementIndex) -replace '.* '
        $found.CompletionMatches | ForEach-Object { $kept + ($_.CompletionText.Trim("'") -replace '^\\./') }`,
    },
    script: "pwsh -NonInteractive -File ~/complete.ps1",
  },
};

for (const [shell, { startUp, script }] of Object.entries(SHELLS)) {
  Deno.test(`${shell} completes commands, flags, values and file names`, async () => {
    using home = scratch();
    using folder = scratch();
    const env = { PATH, HOME: home.path, TERM: "xterm", POWERSHELL_TELEMETRY_OPTOUT: "1" };
    const printed = async (script, LINE = "") =>
      exits(await bash(`set -eo pipefail; ${script}`, { env: { ...env, LINE }, cwd: folder.path }), 0).stdout;
    await printed(`${shell} --version; mkdir -p ~/.config/powershell; ${SAVE_SCRIPTS}`);
    for (const [name, text] of Object.entries(startUp)) await Deno.writeTextFile(join(home.path, name), text);
    for (const name of FILES) await Deno.writeTextFile(join(folder.path, name), "");

    const completed = {};
    for (const [typed] of CASES) completed[typed] = (await printed(script, `decisionscope ${typed}`)).trim();
    assert.deepEqual(completed, Object.fromEntries(CASES.map(([typed, word = ""]) => [typed, word])));
  });
}
