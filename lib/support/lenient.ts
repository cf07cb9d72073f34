/** Schemas that never fail, for remote data that is only displayed. A value of the wrong type counts as absent. */
import * as z from "zod";
import { isFields } from "./json.ts";
import { isBlank } from "./text.ts";

export const anyValue = z.unknown().optional();

/** Text with something visible in it. */
export const lenientText = anyValue.transform((value) =>
  typeof value === "string" && !isBlank(value) ? value : undefined
);

export function lenientObject<Shape extends z.ZodRawShape>(shape: Shape) {
  const object = z.object(shape);
  return anyValue.transform((value) => object.parse(isFields(value) ? value : {}));
}
