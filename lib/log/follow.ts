/** Follows the feed from where a log ends. `drain`, `watch` and `mirror` differ only in where they write. */
import * as z from "zod";
import type { Client } from "../client/client.ts";
import { Pacer, type PacingOptions } from "../client/pacer.ts";
import { type Addition, LogPosition } from "./position.ts";
import type { LogEnd } from "./end.ts";
import { logFormatter, type PageText } from "./writer.ts";
import { type FetchPage, pacedPages, PageReader } from "../feed/page_reader.ts";
import { statusFilterSchema } from "../feed/status_filter.ts";
import { afterSchema, findCursorBefore, searchStart } from "../feed/seek.ts";
import { poll } from "../feed/watch.ts";
import { cursorToSend, sinceSchema } from "../record/tools.ts";
import { prefetch } from "../support/prefetch.ts";
import { count } from "../support/text.ts";
import { checkOrganization } from "./checks.ts";

export const feedFlags = z.object({ since: sinceSchema, after: afterSchema, status: statusFilterSchema });

interface Progress extends Pick<PacingOptions, "onRetry"> {
  update(text: string): void;
}

export interface LogUpdate {
  addition: Addition;
  text: PageText;
  /** The cursor that this run started from. */
  since?: string;
}

/** With an `interval` it polls forever. Without one it ends at the head of the feed. */
export async function* logUpdates(
  { since: given, after, status, interval }: z.output<typeof feedFlags> & { interval?: number },
  { log, client, progress }: { log?: LogEnd; client: () => Client; progress: Progress },
): AsyncGenerator<LogUpdate> {
  const search = after === undefined ? undefined : { time: after, since: searchStart(given) };
  const pacer = new Pacer(client(), progress);
  const { org_id } = await pacer.run((client, options) => client.whoami(options));
  if (log) checkOrganization(log, org_id);

  let pagesSearched = 0;
  const fetchPage: FetchPage = (request) => {
    progress.update(`Looking for the start: page ${++pagesSearched}`);
    return pacedPages(pacer)(request);
  };
  const since = search
    ? (await findCursorBefore(fetchPage, search)).cursor
    : log?.checkpoint.cursor ?? cursorToSend(given);
  const format = logFormatter({ org_id, status, since }, log);
  const position = new LogPosition(since, log);
  const reader = new PageReader(pacer, { since, status });
  let added = 0;
  for await (const page of prefetch(interval ? poll(reader, interval * 1000) : reader.toHead())) {
    const addition = position.advance(page);
    yield { addition, text: format(addition), since };
    progress.update(count(added += addition.changes.length, "change"));
  }
}
