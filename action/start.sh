#!/usr/bin/env bash
# Gets Deno and the action's packages from the job's npm registry, and starts the action. None of the checked-out
# repository's settings apply.
set -euo pipefail
# The last value counts, so this is the result of every run that does not reach its end.
echo result=failed >>"$GITHUB_OUTPUT"
# Node and Deno both run a --require hook from here.
unset NODE_OPTIONS
export DENO_NO_UPDATE_CHECK=1

fail() {
  echo "::error::No pin was checked: $1"
  printf '## ❌ Do not proceed: no pin was checked\n\n%s.\n' "$1" >>"$GITHUB_STEP_SUMMARY"
  exit 1
}

# npm takes its .npmrc and its programs from the nearest package.json, so it gets an empty one.
folder=$(mktemp -d "$RUNNER_TEMP/decisionscope.XXXXXX")
echo '{}' >"$folder/package.json"
in_folder() (cd "$folder" && env -u INPUT_TOKEN "$@")

# npm refuses to print a path that looks like a secret.
cafile=$(in_folder npm config get cafile) || cafile=null
# Deno's executable is an optional dependency, which the job's npm settings may omit.
deno=$(in_folder npx --yes --include=optional deno@2.9.6 \
  run --no-config --no-npm --no-prompt --allow-env --allow-read --allow-write=. "$GITHUB_ACTION_PATH/action/npmrc.ts") ||
  fail "npx could not start Deno. The runner needs Node, and an npm registry that has the package deno"

# The folder now has the job's npm settings, which Deno reads from beside its config. The home stays the job's, for git.
cp "$GITHUB_ACTION_PATH"/deno.{json,lock} "$folder"
export ACTION_CONFIG=$folder/deno.json

# This is a step of its own, because verify would report a failed download as a crash.
download=("$deno" install --quiet --frozen --node-modules-dir=none --config="$ACTION_CONFIG")
if [[ $cafile != null && -f $cafile ]]; then download+=(--cert="$cafile"); fi
in_folder "${download[@]}" ||
  fail "Deno could not download the action's packages from the job's npm registry. The step's log has its error"

# main.ts has no third-party code. It starts verify with narrower permissions than its own.
exec "$deno" run --no-config --no-npm --no-prompt --allow-env --allow-read --allow-run \
  --allow-write="${GITHUB_STEP_SUMMARY//,/,,},${GITHUB_OUTPUT//,/,,}" "$GITHUB_ACTION_PATH/action/main.ts"
