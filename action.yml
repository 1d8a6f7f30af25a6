name: eksynth
description: Checks an eksynth config, and keeps one comment on the pull request with its diff.

inputs:
  config:
    description: The path of the config in the workspace.
    default: eksynth.yaml
  vars:
    description: Values for the config's variables, one NAME=VALUE a line.
  allow:
    description: Codes of diagnostics to accept, one a line.
  allow-destroy:
    description: Paths of constructs whose loss to accept, one a line.
  allow-no-diff:
    description: Whether to pass, unchecked for losses, when the base's config does not synthesize.
    default: "false"
  token:
    description: Writes the comment, and fetches the base commit and eksynth.
    default: ${{ github.token }}

# Inputs reach the scripts as variables, so that no shell reads them as code.
runs:
  using: composite
  steps:
    - name: Install eksynth
      shell: bash
      run: python3 "$GITHUB_ACTION_PATH/action/install.py"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        GH_TOKEN: ${{ inputs.token }}
    - name: Check and compare
      shell: bash
      run: python3 -B "$GITHUB_ACTION_PATH/action/review.py"
      env:
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_VARS: ${{ inputs.vars }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_ALLOW_DESTROY: ${{ inputs.allow-destroy }}
        INPUT_ALLOW_NO_DIFF: ${{ inputs.allow-no-diff }}
        GH_TOKEN: ${{ inputs.token }}
        PYTHONUTF8: "1"
