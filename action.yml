name: Verify decisions
description: Fails unless the decision record still gives every pinned answer

inputs:
  files:
    description: Pin files or patterns, one on each line. A line that matches nothing fails the step.
    default: decisions.lock
  token:
    description: A service token with the scope mcp:read
    required: true
  url:
    description: The record's address. Empty means the hosted service.
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/start.sh"
      env:
        INPUT_FILES: ${{ inputs.files }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_URL: ${{ inputs.url }}
