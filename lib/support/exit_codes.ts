/** Every way in which the command ends. */
export const EXIT = {
  ok: 0,
  failed: 1,
  usage: 2,
  doNotProceed: 3,
  /** A coding agent runs its tool after any other code from a hook, and after this one with nothing on stderr. */
  block: 2,
  /** In place of `failed`, and only between the GitHub Action and the `verify` that it runs. */
  outage: 75,
  /** These two are the codes that a shell gives a process that SIGINT or SIGTERM has killed. */
  interrupted: 130,
  terminated: 143,
} as const;
