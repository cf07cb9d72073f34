import { bash } from "../completions/bash.ts";
import { fish } from "../completions/fish.ts";
import { zsh } from "../completions/zsh.ts";
import { EXIT, type Invocation } from "../invocation.ts";

const SCRIPTS = { bash, zsh, fish };

export async function run({ args, io }: Invocation<{ shell: keyof typeof SCRIPTS }>): Promise<number> {
  await io.stdout.write(SCRIPTS[args.shell]());
  return EXIT.ok;
}
