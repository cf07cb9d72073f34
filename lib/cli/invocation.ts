import type { Client } from "../client/client.ts";
import type { Endpoint } from "../client/endpoint.ts";
import type { ClientOptions } from "../client/settings.ts";
import type { Fields } from "../support/json.ts";
import type { Io } from "./io.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, doNotProceed: 3 } as const;

/** What a command runs with. */
export interface Invocation<Args = Fields> {
  name: string;
  /** The command's own arguments, checked against its entry in the table. */
  args: Args;
  io: Io;
  isDemo: boolean;
  /** Whether the program was started with no arguments at all. */
  isBare: boolean;
  options: ClientOptions;
  /** These two check the settings when first called, so call them after the input is checked. */
  endpoint(): Endpoint;
  client(): Client;
}
