/** Each shell's own completion, asked what it would offer. */
import assert from "node:assert/strict";
import { bash, exits, scratch } from "../support/process.ts";
import { PATH } from "./built.ts";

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
  ["whoami --sur", undefined],
];

/** Scripts that print what the last word of `$LINE` becomes. */
const COMPLETE = {
  bash: `source <(decisionscope completions bash)
    COMP_WORDS=($LINE); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    $(complete -p decisionscope | cut -d" " -f3) || true; echo "\${COMPREPLY[@]}"`,
  fish: `fish --no-config -c 'decisionscope completions fish | source; complete -C "$LINE"' | cut -f1`,
  // zsh completes only in its line editor, so this types into one: a tab, then a key that saves the line.
  zsh: `decisionscope completions zsh > _decisionscope
    echo 'fpath=($PWD $fpath); autoload compinit; compinit -u; save() { print -r -- $BUFFER > typed; exit }
      zle -N save; bindkey -e; bindkey "^T" save; PS1=ready' > .zshrc
    ZDOTDIR=$PWD zsh -fc 'zmodload zsh/zpty; zpty z zsh -di; zpty -r z seen "*ready*"
      zpty -nw z "$LINE$(printf "\\t\\024")"; while zpty -r z seen; do :; done'
    [[ $(< typed) == "$LINE" ]] || awk '{ sub(/[=,]$/, "", $NF); print $NF }' typed`,
};

for (const [shell, script] of Object.entries(COMPLETE)) {
  Deno.test(`${shell} completes commands, flags and values`, async () => {
    using folder = scratch();
    for (const [typed, completed = ""] of CASES) {
      const env = { PATH, HOME: folder.path, TERM: "xterm", LINE: `decisionscope ${typed}` };
      const { stdout } = exits(
        await bash(`set -eo pipefail; ${shell} --version >&2; ${script}`, { env, cwd: folder.path }),
        0,
      );
      assert.equal(stdout.trim(), completed, typed);
    }
  });
}
