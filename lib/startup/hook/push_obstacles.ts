/** Why a push does not count as that of a working branch. Of several obstacles, the first in these lists is told. */

const SHIPPING_NAMES = ["shipping branch", "shipping remote", "default branch"] as const;
const WITHOUT_REMEDY = [
  ...SHIPPING_NAMES,
  "option",
  "refspec",
  "several refs",
  "remote address",
  "runner",
  "setting",
  "no home",
  "git failed",
  "no such branch",
] as const;
/**
 * The same push can be typed so that these are gone. They come last, so that no remedy is given in vain. The remedy
 * for the first is also one for the others.
 */
const WITH_REMEDY = ["liftable setting", "unknown folder", "redirection", "unnamed", "new branch"] as const;
const IN_ORDER = [...WITHOUT_REMEDY, ...WITH_REMEDY];

/** Plain data, because it is posted to the executable's worker. */
export interface Obstacle {
  kind: typeof IN_ORDER[number];
  /** The branch, option, setting or the like that it is about. */
  name?: string;
  /** The option that turns a liftable setting off. */
  liftedBy?: string;
}

export function firstObstacle(obstacles: Obstacle[]): Obstacle | undefined {
  return obstacles.toSorted((a, b) => IN_ORDER.indexOf(a.kind) - IN_ORDER.indexOf(b.kind))[0];
}

export function isShippingName({ kind }: Obstacle): boolean {
  return SHIPPING_NAMES.some((own) => own === kind);
}

export function hasRemedy({ kind }: Obstacle): boolean {
  return WITH_REMEDY.some((own) => own === kind);
}
