/** Schemas that never fail, for remote data that is only displayed. A value of the wrong type counts as absent. */
import * as z from "zod";
import { isFields } from "../support/json.ts";
import { isBlank } from "../support/text.ts";

export const anyValue = z.unknown().optional();

/** Like `anyValue.transform`, which allocates a closure on each parse. On a long list those took 100 MiB. */
function converted<T>(transform: (value: unknown) => T) {
  const schema = new z.core.$ZodTransform({ type: "transform", transform }) as z.core.$ZodTransform<T>;
  return anyValue.pipe(schema);
}

/** Text with something visible in it. */
export const lenientText = converted((value) =>
  typeof value === "string" && !isBlank(value) ? value : undefined
);

export function lenientObject<Shape extends z.ZodRawShape>(shape: Shape) {
  const object = z.object(shape);
  return converted((value) => object.parse(isFields(value) ? value : {}));
}
