import type { ChangePage } from "../record/types.ts";

/**
 * Runs a read that saves how far it has got. After a transient error, the result is the last page that it saved, if
 * there is one. Otherwise the next call would start over, and fail at the same place.
 */
export async function keepingProgress<Page extends ChangePage>(
  read: (save: (progress: Page) => void) => Promise<Page>,
): Promise<Page> {
  let saved: Page | undefined;
  try {
    return await read((progress) => saved = progress);
  } catch (error) {
    if (!saved || !Object(error).retryable) throw error;
    return { ...saved, has_more: true };
  }
}
