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

outputs:
  result:
    description: stands, blocked (a pin has changed or is on hold), outage (only transient errors) or failed
    value: ${{ steps.verify.outputs.result }}

runs:
  using: composite
  steps:
    - id: verify
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/start.sh"
      env:
        INPUT_FILES: ${{ inputs.files }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_URL: ${{ inputs.url }}
