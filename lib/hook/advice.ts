/** What a blocked model is to do next. It has been told never to work around a block, so a remedy says that it is none. */
import { isBlocking } from "../pins/check.ts";
import { hasRemedy, type Obstacle } from "../startup/hook/push_obstacles.ts";
import type { Decision } from "./check_scope.ts";
import { MAX_NAME, quoted } from "./quoted.ts";

export const ASK_THE_USER =
  "Stop, and ask the user how to go on. Do not work around this, and do not change a pin file.";

export const PUSH_BY_NAME =
  "When you push, write out the remote and the branch, as in `git push origin BRANCH`, " +
  "so that the decisions of other folders do not block a working branch.";

/** The pins are read before a line runs, so a line that merges and also pushes would be blocked each time. */
const MERGE_A_RENEWAL =
  "A person may have renewed the changed pin on the main branch. Fetch, and compare the pin file there with this " +
  "one. If it was renewed, merge that branch in a command of its own, in the work tree that has this pin file, and " +
  "then try again. That is the intended way to get a renewal, and not a workaround. If it was not renewed, or you " +
  "have merged already, or that work tree is on a release branch or an old tag, stop and ask the user how to go " +
  "on. Do not work around this block, and do not change a pin file yourself.";

/** Each completes the sentence "This does not count as the push of a working branch, because …". */
const REASONS: Record<Obstacle["kind"], (name: string) => string> = {
  "shipping branch": (name) => `a push to a branch named ${name} could ship something`,
  "shipping remote": (name) => `a push to a remote named ${name} could ship something`,
  "default branch": (name) => `${name} is the remote's default branch`,
  "option": (name) =>
    `it has the option ${name}, and only plain ones such as -u and --force-with-lease count`,
  "refspec": (name) => `${name} is a refspec, and not the name of a branch`,
  "several refs": () => "it names more than one branch or tag",
  "remote address": () => "its remote is a path or an address, and not the name of a remote",
  "runner": (name) => `it runs under ${name}, so its folder and its git settings are not known`,
  "setting": (name) =>
    `the git setting ${name} can make a push send more than one branch, or change another one`,
  "no home": () =>
    "decisionscope cannot read the user's git settings without Deno's flag --allow-sys=homedir",
  "git failed": () => "git failed when it was asked about the repository",
  "no such branch": (name) => `there is no local branch named ${name}`,
  "liftable setting": (name) => `the git setting ${name} makes it send more than the branch`,
  "unknown folder": () =>
    "its folder is not known: each cd and -C needs the literal path of a folder that exists",
  "shell": (name) =>
    `it runs under ${name} with more arguments, which can change its folder or what it sends`,
  "redirection": (name) => `the line uses ${name}, which can change git's repository or settings`,
  "unnamed": () => "it does not write out the names of its remote and its branch",
  "new branch": (name) => `there is no local branch named ${name} before the line runs`,
};

/** `obstacle` is set if the blocked line only pushes. */
export function adviceFor(decisions: Decision[], obstacle?: Obstacle): string {
  const own = decisions.filter(({ governsAction }) => governsAction).map(({ check }) => check);
  if (own.some(({ state }) => state === "changed")) return MERGE_A_RENEWAL;
  // Such a pin would block the push however it was typed.
  if (!obstacle || own.some(isBlocking)) return ASK_THE_USER;
  const reason = REASONS[obstacle.kind](quoted(obstacle.name ?? "", MAX_NAME));
  const next = hasRemedy(obstacle) ? remedyFor(obstacle) : ASK_THE_USER;
  return `This does not count as the push of a working branch, because ${reason}.\n${next}`;
}

function remedyFor({ liftedBy }: Obstacle): string {
  const push = ["git push REMOTE BRANCH", liftedBy].filter(Boolean).join(" ");
  return "The pins of other folders, and pins that cannot be checked, do not block a working branch that is pushed " +
    "by name. That is the intended way to push one, and not a workaround. Nothing in this line has run. For any " +
    "branch but a working one, such as the main branch or a release branch, stop and ask the user how to go on. " +
    "For a working branch, first run any other commands of the line that do not need the push, and wait for them " +
    `to finish. Then, in the same folder and with the same remote, you may run \`${push}\` as a command of its ` +
    "own. Keep the push's options, and put in the real names, not a variable or HEAD. If you need cd, give it the " +
    "folder's full path. Do not change a pin file.";
}
