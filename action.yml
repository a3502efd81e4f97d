name: gpuspec
description: Check the GPU requests in Kubernetes manifests, and mark the findings in the pull request.
inputs:
  paths:
    description: The files and directories to check, one on each line.
    default: .
  args:
    description: More flags for `gpuspec validate`. Quotes keep a value with spaces together.
    default: ''
  strict:
    description: With `true`, warnings fail the step too.
    default: 'false'
  baseline:
    description: An earlier `-o json` report, whose findings are not reported again.
    default: ''
  sarif:
    description: A file to write a SARIF report to, whether or not the findings fail the step.
    default: ''
  url:
    description: The address of the static binary's tarball. Without it, the gpuspec on PATH is used.
    default: ''
  sha256:
    description: The checksum that the tarball must have.
    default: ''
runs:
  using: composite
  steps:
    - shell: bash
      # As variables, the inputs are never read as shell code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_SHA256: ${{ inputs.sha256 }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh"
