#!/usr/bin/env bash
# Gets Deno and starts the action, with none of the checked-out repository's settings.
set -euo pipefail
# The last value counts, so this is the result of every run that does not reach its end.
echo result=failed >>"$GITHUB_OUTPUT"
# Node and Deno both run a --require hook from here.
unset NODE_OPTIONS
export DENO_NO_UPDATE_CHECK=1

# npx takes its .npmrc and its programs from the nearest package.json, so it gets an empty one.
folder=$(mktemp -d "$RUNNER_TEMP/decisionscope.XXXXXX")
echo '{}' >"$folder/package.json"
# Deno's executable is an optional dependency, which the job's npm settings may omit.
if ! deno=$(
  cd "$folder" &&
    env -u INPUT_TOKEN npx --yes --include=optional deno@2.9.6 eval --no-config 'console.log(Deno.execPath())'
); then
  echo '::error::No pin was checked: npx could not start Deno. The runner needs Node and an npm registry'
  exit 1
fi

# main.ts has no third-party code. It starts verify with narrower permissions than its own.
exec "$deno" run --no-config --no-npm --no-prompt --allow-env --allow-read --allow-run \
  --allow-write="${GITHUB_STEP_SUMMARY//,/,,},${GITHUB_OUTPUT//,/,,}" "$GITHUB_ACTION_PATH/action/main.ts"
