/** `deno task pictures`: redraws the manual's pictures from real output. */
import { pictures } from "../tooling/pictures.ts";

for (const [path, svg] of await pictures()) await Deno.writeTextFile(path, svg);
