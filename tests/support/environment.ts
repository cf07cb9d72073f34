/** Whoever runs the tests may have exported their own record's settings. No test may see them. */
import { TOKEN_VARIABLE, URL_VARIABLE } from "../../lib/settings/names.ts";

for (const name of [TOKEN_VARIABLE, URL_VARIABLE]) Deno.env.delete(name);
