/**
 * Which shell commands are guarded, and which only a person may run. A rule is a row of words, and each word is a
 * regular expression for a whole name, in any letter case.
 */

/** These ship something. Other words may come before and between theirs. */
export const SHIPPING = [
  "git push",
  "gt submit",
  "gh|glab pr|mr|api merge",
  "gh workflow run",
  "docker|podman|buildah|helm|gem|nuget push|--push",
  "twine upload",
  "terraform|tofu|terragrunt apply|destroy",
  "pulumi up|update|destroy",
  "kubectl|oc apply|create|replace|patch|rollout|set|scale|delete",
  "helm|helmfile upgrade|install|rollback|apply|sync",
  "vercel(@.*)? --prod|promote",
  "skaffold run",
  "argocd app sync",
  "aws s3 sync",
  "aws lambda update-function-code",
  "supabase(@.*)? db push",
  "g?make|just|task|rake|mage|mise|npm|pnpm|yarn|bun|deno|turbo|nx|gradlew?|composer (\\w.*[^a-z])?push([^a-z].*)?",
];

/** A program, subcommand or task with such a name ships something too. A bare `Release` is a build setting. */
export const SHIPPING_NAMES = [
  /deploy/i,
  /(?<![a-z])(publish|release|goreleaser)(?![a-z])/,
  /^(Publish|Release)[.-]/,
];

/** A test is named after what it tests, and the others tell which Linux this is. */
export const MISLEADING_NAMES = [/^test_.*\.py$|[._](test|spec)\.\w+$/, /^(lsb[_-]|os-)release$/];

/** These ship nothing, whatever their arguments say. Only the options below may come between their words. */
export const HARMLESS = [
  "cat|bat|head|tail|less|more|nl|wc|sort|uniq|cut|tr|diff|cmp|jq|yq|sed|awk|tee|echo|printf|strings|xxd",
  "ls|tree|find|fd|grep|egrep|fgrep|rg|ag|stat|file|du|which|type|man|realpath|dirname|basename|ps|pgrep",
  "cd|pushd|mkdir|rmdir|touch|chmod|chown|cp|mv|rm|ln|tar|zip|unzip|export|unset|for|case|test|\\[\\[?",
  "vi|vim|nvim|nano|code|apply_patch|decisionscope",
  "dir|(get|select|test|write|where|format)-\\w+|(new|remove|copy|move)-item|(set|add)-(content|location)",
  "pytest|jest|vitest|mocha|rspec|eslint|prettier|tsc|ruff|black|mypy|shellcheck|actionlint|yamllint",
  "npm|pnpm|yarn|bun|deno|cargo|go|dotnet|pip3? test|lint|fmt|check|vet|build|install|i|ci|add|view|ls",
  "npm|pnpm|yarn|bun run|exec test|lint|jest|vitest|eslint|prettier",
  "git add|apply|branch|checkout|cherry-pick|commit|merge|mv|rebase|reset|restore|revert|rm|stash|switch|tag",
  "git blame|clone|config|describe|diff|fetch|grep|help|log|ls-\\w+|pull|remote|rev-\\w+|show|status|worktree",
  "git cat-file|check-ignore|for-each-ref|merge-base|reflog|shortlog|show-\\w+|clean|sparse-checkout",
  "gh|glab issue|search",
  "gh|glab pr|mr create|edit|comment|review|checkout|checks|diff|status",
  "gh|glab \\w+ list|view|watch|download",
  "kubectl|oc get|describe|logs|top|diff|explain|config|wait|auth",
  "kubectl|oc rollout status|history",
  "terraform|tofu|terragrunt init|plan|validate|fmt|show|output",
  "helm template|lint|list|status|history|get|show|diff",
  "docker|podman ps|logs|pull|images|inspect",
];

/** These come before the real program, and change nothing about it. */
export const PREFIXES = [
  "[a-z_]\\w*=[^]*",
  "if|then|elif|else|while|until|do|!|\\{",
  "sudo|command|builtin|env|time|timeout|nohup|nice|xargs|exec|npx|bunx|uvx|uv|poetry|bundle|run|python3?",
  "-m|-y|--yes|-0|--|\\d+[smh]?",
].join("|");

/** Any other option before a subcommand might take that word as its value, so the command is not harmless. */
export const OPTIONS_WITH_VALUES =
  "-[cCnR]|-chdir|--(git-dir|work-tree|namespace|context|kubeconfig|repo|prefix|filter|cwd|timeout|retries)";
export const OPTIONS_WITHOUT_VALUES = "--no-pager|--silent|-s|-r";

/** With these, a harmless program runs another. */
export const RUNNING_PROGRAMS = ["find|fd --?exec(dir)?|-x", "git rebase --exec|-x"];

/** These run text in the shell itself, so a `cd` in it lasts. */
export const EVALUATING = "eval|iex|invoke-expression";
export const SHELLS = `(ba|da|z|k|fi)?sh|pwsh|powershell|cmd|${EVALUATING}`;
/** These run the text that they are given. */
export const RUNNING_TEXT = [
  `${SHELLS}|ssh|su|script|trap|watch|concurrently`,
  "git rebase|foreach",
  "npx -c",
];

/** These change the files that they name. */
export const CHANGING_FILES = [
  "rm|mv|cp|ln|tee|truncate|unlink|rsync|install|sponge|trash(-put)?",
  "git rm|mv|clean|stash",
  "git checkout|restore --source|--ours|--theirs",
  "git checkout -|([^-].*)? [^-].*",
  "git restore -[a-z]*s.*",
  "sed|perl|yq -[a-z0]?[a-z]?i.*|--in-?place",
  "find -delete",
  "(remove|move|copy|rename|new)-item|(set|add|clear)-content|out-file|del|move|copy|ren",
];

/** A command that starts like this only undoes an edit that is not committed. */
export const RESTORING_FILES = ["git checkout --"];
/** A plain copy to a file of another name leaves the pins as they are. */
export const COPYING = "cp|copy|copy-item";
/** The file after one of these is left alone. */
export const EXCLUDING_OPTIONS = "--exclude|-e";

/** After these, the pin files may be those of other commits. */
export const BRINGING_IN_COMMITS = [
  "git pull|merge|rebase|switch|checkout|reset|cherry-pick",
  "gh pr checkout",
];

/** These change nothing about what a push sends, or which hooks it runs. Letter case counts in a push's options. */
export const PLAIN_PUSH_OPTIONS = [
  "-C|-[ufqv]+|--(set-upstream|force|quiet|verbose|porcelain|no-follow-tags)",
  "--force-if-includes|--force-with-lease(=[\\w./:-]+)?",
].join("|");
/** The word after one of these is not the remote or the branch. */
export const PUSH_OPTIONS_WITH_VALUES =
  "-[cCo]|--(git-dir|work-tree|namespace|push-option|repo|receive-pack|exec)";

/** With these, a push may use another repository or other settings, wherever the line sets them. */
export const REDIRECTING_VARIABLES =
  /^(\$env:)?(GIT_(DIR|COMMON_DIR|WORK_TREE|CONFIG)|(XDG_CONFIG_)?HOME=|CDPATH=)/;

export interface PushSetting {
  /** A `*` stands for any remote. */
  name: string;
  /** The values that count. By default, all do that are not off. */
  values?: string;
  needsSubmodules?: boolean;
  /** The option that turns it off for one push. */
  liftedBy?: string;
}

/** With these, a push by name may also send tags, other branches or submodules, or land on another branch. */
export const SETTINGS_THAT_SEND_MORE: PushSetting[] = [
  { name: "push.default", values: "upstream|tracking" },
  { name: "push.followTags", liftedBy: "--no-follow-tags" },
  { name: "push.pushOption" },
  { name: "remote.*.push" },
  { name: "remote.*.mirror" },
  { name: "push.recurseSubmodules", needsSubmodules: true },
  { name: "submodule.recurse", needsSubmodules: true },
];
/** `check` only refuses a push whose submodules are not on their remotes. */
export const OFF_VALUES = "false|no|off|0|check";

/** A branch whose name starts with one of these and a slash is a working branch. */
export const TOPIC_PREFIXES = "feat|feature|fix|bugfix|chore|refactor|claude|codex|copilot|cursor";
/** Any other branch may ship if its name has one of these words or a version, and so may a remote. */
export const SHIPPING_WORDS = [
  "main|master|trunk|dev|devel|develop|development|next|prod|production|preprod|staging|stage|uat|qa|live",
  "stable|unstable|lts|rel|release|releases|hotfix|maint|version|env|deploy|pages|site|canary|beta|nightly",
  "heroku|dokku",
].join("|");
/** As in v2, 1.4, 1.x and 1-x. */
export const VERSION = /(?<![\p{L}\p{N}])v\d|\d\.\d|\d[.-]x(?![\p{L}\p{N}])/iu;

export const ENTERING_A_FOLDER = "cd|chdir|pushd|sl|(set|push)-location";
export const RETURNING_TO_A_FOLDER = "popd|pop-location";
/** Letter case counts here, since `-c` means something else. */
export const FOLDER_OPTIONS = [
  "-C",
  "-chdir",
  "--chdir",
  "--directory",
  "--cwd",
  "--dir",
  "--prefix",
  "--work-tree",
  "--git-dir",
];
