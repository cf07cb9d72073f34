import { TOKEN_VARIABLE } from "../settings/names.ts";
import { DecisionscopeError } from "../support/errors.ts";
import { isVisibleAscii } from "../support/text.ts";
import { isPlaceholder, readVariable, unquote } from "../settings/environment.ts";
import { LIBRARY_HINTS } from "../settings/hints.ts";

/** Cleans up the token as people paste it. No message repeats any of it. */
export function resolveToken(option: string | undefined, hints = LIBRARY_HINTS): string {
  const name = option === undefined ? TOKEN_VARIABLE : `The token option (in place of ${TOKEN_VARIABLE})`;
  const given = option === undefined ? readVariable(TOKEN_VARIABLE) : option;
  const refusal = (problem: string) =>
    new DecisionscopeError("invalid_settings", `${name} ${problem}`, { hint: hints.token });

  if (typeof given !== "string") throw refusal(given === undefined ? "is not set" : "is not text");
  const token = unquote(unquote(given).replace(/^Bearer(\s+|$)/i, ""));
  if (!token) throw refusal("is blank");
  if (isPlaceholder(token)) throw refusal("is a placeholder that was never replaced");
  if (!isVisibleAscii(token)) throw refusal("has a space, a line break or a character outside ASCII in it");
  return token;
}
