import { HOSTED_URL, URL_VARIABLE } from "./names.ts";
import { DecisionscopeError } from "../support/errors.ts";
import { isLoopback } from "../support/url.ts";
import { isPlaceholder, readVariable, unquote } from "./environment.ts";
import { LIBRARY_HINTS } from "./hints.ts";

/** The endpoint's address. The hosted one is used only if the variable is unset, never for a bad value. */
export function resolveAddress(
  options: { url?: string | URL; allowHttp?: boolean },
  hints = LIBRARY_HINTS,
): URL {
  const isOption = options.url !== undefined;
  const text = unquote(String(isOption ? options.url : readVariable(URL_VARIABLE) ?? HOSTED_URL));
  // No message repeats the value: it may be a token in the wrong variable, or contain a password.
  const refusal = (
    problem: string,
    hint = "Give the whole address, such as https://record.example/api/mcp",
  ) =>
    new DecisionscopeError("invalid_settings", `${isOption ? "The url option" : URL_VARIABLE} ${problem}`, {
      hint,
    });

  if (!text) {
    throw refusal("is blank", "Set it to your record's address, or unset it to use the hosted service");
  }
  if (isPlaceholder(text)) throw refusal("is a placeholder that was never replaced");
  if (!/^https?:\/\/\S+$/i.test(text) || !URL.canParse(text)) {
    throw refusal("is not an http or https address");
  }
  const url = new URL(text);
  // A URL's host may contain characters, such as * and the comma, that mean more in a Deno permission.
  if (!/^([\w.-]+|\[.+\])$/.test(url.hostname)) throw refusal("does not have a valid host name");
  if (url.username || url.password) {
    throw refusal("has a user name or password in it", "Remove them: the token is the only credential");
  }
  if (url.protocol === "http:" && !isLoopback(url) && options.allowHttp !== true) {
    throw refusal("is plain http, which would send the token unencrypted", hints.plainHttp);
  }
  return url;
}
