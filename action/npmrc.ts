/**
 * npm takes its settings from two files and from variables, but Deno reads only `.npmrc` files. This writes all of them
 * to `.npmrc` in the current folder, and prints the path of this Deno. It runs under npx, which names the two files.
 */
import { existsSync } from "node:fs";

const env = Deno.env.toObject();
// npm ignores an empty variable, and the letter case of a plain name.
const variables = Object.entries(env).flatMap(([name, value]) => {
  const [, key] = name.match(/^npm_config_(.+)/i) ?? [];
  return key && value ? [[/^\w+$/.test(key) ? key.toLowerCase() : key, value]] : [];
});
const { globalconfig, userconfig } = Object.fromEntries(variables);
const files = [globalconfig, userconfig].map((path) => path.replace(/^~/, env.HOME)).filter(existsSync);

// The last value of a setting counts, so this order gives npm's precedence.
const parts = [
  ...files.map((path) => Deno.readTextFileSync(path)),
  ...variables.map((pair) => pair.join("=")),
];
Deno.writeTextFileSync(".npmrc", parts.join("\n"));
console.log(Deno.execPath());
