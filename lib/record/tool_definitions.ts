/** The tools as `tools/list` gives them, in the plain subset of JSON Schema that every host accepts. */
import type { Parameter } from "./parameters.ts";
import { type Tool, TOOLS } from "./tools.ts";

export function toolDefinitions(): object[] {
  return Object.entries<Tool>(TOOLS).map(([name, { title, description, parameters, output }]) => ({
    name,
    title,
    description,
    inputSchema: objectSchema(
      Object.entries(parameters).map((
        [name, parameter],
      ) => [name, propertyOf(parameter), parameter.required]),
    ),
    outputSchema: objectSchema(Object.entries(output).map(([name, field]) => [name, field, "type" in field])),
    annotations: {
      title,
      readOnlyHint: true,
      destructiveHint: false,
      idempotentHint: true,
      openWorldHint: true,
    },
  }));
}

function objectSchema(fields: [name: string, schema: object, required?: boolean][]): object {
  const required = fields.filter((field) => field[2]).map(([name]) => name);
  return { type: "object", properties: Object.fromEntries(fields), ...(required.length > 0 && { required }) };
}

function propertyOf({ type, description, choices, min, max }: Parameter): object {
  return { type, description, enum: choices, minimum: min, maximum: max };
}
