/** Follows the feed from where a log ends. `drain`, `watch` and `mirror` differ only in where they write. */
import * as z from "zod";
import type { Client } from "../client/client.ts";
import { explainTimeAsCursor } from "../client/cursor_hints.ts";
import { Pacer, type PacingOptions } from "../client/pacer.ts";
import { afterSchema, statusFilterSchema } from "../feed/filters.ts";
import { type FetchPage, pacedPages } from "../feed/page_reader.ts";
import { SettledReader } from "../feed/settled_reader.ts";
import { searchStart, startCursor } from "../feed/seek.ts";
import { poll } from "../feed/watch.ts";
import { sinceSchema } from "../record/tools.ts";
import type { Change } from "../record/types.ts";
import { prefetch } from "../support/prefetch.ts";
import { count, quote } from "../support/text.ts";
import { checkOrganization } from "./checks.ts";
import type { LogEnd } from "./end.ts";
import { HeadCheck } from "./head_check.ts";
import { LogPosition } from "./position.ts";
import { logFormatter, type PageText } from "./writer.ts";

const START_AGAIN = "Keep the old log, and start a new one with: decisionscope mirror NEW_FILE. It starts " +
  "at the beginning of the feed, or where --after TIME or --since now says. drain and watch take those flags too";

export const feedFlags = z.object({ since: sinceSchema, after: afterSchema, status: statusFilterSchema });

export interface LogUpdate {
  /** Those that the log does not have yet. */
  changes: Change[];
  cursor: string;
  text: PageText;
}

interface Run {
  log?: LogEnd;
  client(): Client;
  progress: Pick<PacingOptions, "onRetry"> & {
    update(text: string): void;
    tellPerson(text: string): Promise<void>;
  };
  /** Whether to stop if the log is ahead of the record. */
  checksHead?: boolean;
}

/** With an `interval` it polls forever. Without one it ends at the head of the feed. */
export async function* logUpdates(
  { since: given, after, status, interval }: z.output<typeof feedFlags> & { interval?: number },
  { log, client, progress, checksHead }: Run,
): AsyncGenerator<LogUpdate> {
  const start = { since: after === undefined ? given : searchStart(given), after };
  const pacer = new Pacer(client(), progress);
  const { org_id } = await pacer.run((client, options) => client.whoami(options));
  if (log) checkOrganization(log, org_id);

  let requests = 0;
  const searchPage: FetchPage = (...request) => {
    progress.update(`Looking for the start: request ${++requests}`);
    return pacedPages(pacer)(...request);
  };
  try {
    const since = log?.checkpoint.cursor ?? await startCursor(searchPage, start);
    const format = logFormatter({ org_id, status, since }, log);
    const position = new LogPosition(since, log);
    const head = checksHead ? new HeadCheck(pacedPages(pacer), log?.checkpoint.cursor) : undefined;
    const reader = new SettledReader(pacer, { since, status, startAgain: START_AGAIN });
    let added = 0;
    for await (const page of prefetch(interval ? poll(reader, interval * 1000) : reader.toHead())) {
      await head?.check(page.cursor);
      const addition = position.advance(page);
      yield { changes: addition.changes, cursor: page.cursor, text: format(addition) };
      progress.update(count(added += addition.changes.length, "change"));
    }
    if (reader.firstUnsettled) {
      const time = quote(reader.firstUnsettled.changed_at);
      await progress.tellPerson(
        `Changes from ${time} on wait for a later run: they are too new by ${reader.clock.name}`,
      );
    }
  } catch (error) {
    throw explainTimeAsCursor(error, given, "Use --after");
  }
}
