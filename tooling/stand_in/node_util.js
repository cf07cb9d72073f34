// Replaces node:util where Deno 1.41 stands in as the compiler. Both entry points load it first, so it also adds
// the other things that this version lacks.
import "./globals.js";

export { parseArgs } from "@pkgjs/parseargs";
