/** The maximum size of a reply, or of one line of input. */
export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;
export const MAX_MESSAGE_SIZE = `${MAX_MESSAGE_BYTES / 1024 / 1024} MiB`;

/** Keeps a reply within what `JSON.stringify` can write again without running out of stack. */
export const MAX_NESTING = 500;

export const MAX_TEXT_CHARACTERS = 10_000;
export const MAX_PAGE_SIZE = 200;

/** These are for all the pin files of a run together, as is the size above. */
export const MAX_PINS = 10_000;
export const MAX_PIN_LINES = 200_000;
/** Deno slows down with each path that is granted, and only files that are written need a grant. */
export const MAX_PIN_FILES = { read: 10_000, write: 200 };

export const TIMEOUT_SECONDS = { min: 0.001, max: 3600, default: 30 };
export const HOOK_DEADLINE_SECONDS = 20;
export const EDIT_WAIT_MS = 5000;
/** With these, no event can keep the hook busy until its host gives up and goes ahead. */
export const MAX_EDITED_FILES = 100_000;
export const MAX_SHELL_TOKENS = 2_000_000;
export const MAX_PATH_CHARACTERS = 4096;
export const MAX_COMMAND_FOLDERS = 1000;
export const MAX_SEARCHED_FOLDERS = 5000;
export const RETRIES = { min: 0, default: 2 };
export const INTERVAL_SECONDS = { min: 0.1, max: 3600, default: 15 };

/** How far a clock may be off before that is an error. */
export const CLOCK_TOLERANCE_MS = 5 * 60_000;
/** How long after a change's time the record may commit it. */
export const SETTLE_MS = 2000;
/** How far a reply's `Date` may be behind the record's clock. */
export const DATE_LAG_MS = 2000;

export const DEFAULT_PAGE_SIZE = 50;
export const MAX_CONCURRENT_CALLS = 64;
export const CONCURRENCY = { min: 1, max: MAX_CONCURRENT_CALLS, default: 8 };
