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
    description: The record's address. The default is the hosted service.
    default: https://app.rithmo.ai/api/mcp

runs:
  using: composite
  steps:
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/start.sh"
      env:
        INPUT_FILES: ${{ inputs.files }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_URL: ${{ inputs.url }}
