/** In 2026-07-28, an argument whose schema has `x-mcp-header` must also be sent as a header. */
import * as z from "zod";
import type { Fields } from "../../support/json.ts";
import { lenientObject } from "../../schemas/lenient.ts";

const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/).optional().catch(undefined);
const inputSchema = lenientObject({
  properties: z.record(z.string(), lenientObject({ "x-mcp-header": headerName })).catch({}),
});

/** `schema` is the tool's input schema, as the endpoint lists it. */
export function parameterHeaders(schema: unknown, args: Fields): Record<string, string> {
  return Object.fromEntries(
    Object.entries(inputSchema.parse(schema).properties).flatMap(([name, { "x-mcp-header": header }]) =>
      header && Object.hasOwn(args, name) ? [[`mcp-param-${header}`, encode(String(args[name]))]] : []
    ),
  );
}

function encode(value: string): string {
  if (/^[!-~]([ -~]*[!-~])?$/.test(value) && !value.startsWith("=?base64?")) return value;
  return `=?base64?${btoa(String.fromCharCode(...new TextEncoder().encode(value)))}?=`;
}
