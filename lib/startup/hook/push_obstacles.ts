/** Why a push does not count as that of a working branch. Of several obstacles, the first in these lists is told. */

const WITHOUT_REMEDY = [
  "shipping branch",
  "shipping remote",
  "default branch",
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
const WITH_REMEDY = [
  "liftable setting",
  "unknown folder",
  "shell",
  "redirection",
  "unnamed",
  "new branch",
] as const;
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

export function hasRemedy({ kind }: Obstacle): boolean {
  return WITH_REMEDY.some((own) => own === kind);
}
