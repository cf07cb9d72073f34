#!/usr/bin/env bash
# Gets Deno and starts the action, with none of the checked-out repository's settings.
set -euo pipefail
# Node and Deno both run a --require hook from here.
unset NODE_OPTIONS
export DENO_NO_UPDATE_CHECK=1

# npx takes its .npmrc and its programs from the nearest package.json, so it gets an empty one.
folder=$(mktemp -d "$RUNNER_TEMP/decisionscope.XXXXXX")
echo '{}' >"$folder/package.json"
deno=$(
  cd "$folder" &&
    env -u INPUT_TOKEN npx --yes deno@2.9.6 eval --no-config 'console.log(Deno.execPath())'
)

# main.ts has no third-party code. It starts verify with narrower permissions than its own.
exec "$deno" run --no-config --no-npm --no-prompt --allow-env --allow-read \
  --allow-write="${GITHUB_STEP_SUMMARY//,/,,}" --allow-run "$GITHUB_ACTION_PATH/action/main.ts"
