name: Verify decisions
description: Fails unless the decision record still gives every pinned answer

inputs:
  files:
    description: Folders or pin files, one on each line. A folder stands for the pin files in, below and above it.
    default: .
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
