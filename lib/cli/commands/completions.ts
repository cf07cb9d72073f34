import * as z from "zod";
import { EXIT } from "../../support/exit_codes.ts";
import { bash } from "../completions/bash.ts";
import { fish } from "../completions/fish.ts";
import { powershell } from "../completions/powershell.ts";
import { vocabularyOf } from "../completions/vocabulary.ts";
import { zsh } from "../completions/zsh.ts";
import { defineCommand } from "../context/command.ts";

export default defineCommand({
  summary: "Print a completion script for a shell",
  details:
    "Save the script where the shell looks for completions. For zsh that is a folder in fpath. For PowerShell, put the last example in your profile.",
  examples: [
    "bash > ~/.local/share/bash-completion/completions/decisionscope",
    "zsh > ~/.zfunc/_decisionscope",
    "fish > ~/.config/fish/completions/decisionscope.fish",
    "powershell | Out-String | Invoke-Expression",
  ],
  operand: "shell",
  flags: z.object({
    shell: z.enum(["bash", "zsh", "fish", "powershell"]).describe(
      "Name the shell that the script is for, such as bash.",
    ),
  }),

  async run({ shell }, { io, allCommands }) {
    await io.stdout.write({ bash, zsh, fish, powershell }[shell](vocabularyOf(await allCommands())));
    return EXIT.ok;
  },
});
