name: tileverify
description: Prove Triton and cuTile kernels free of data races and out-of-bounds accesses, and annotate the lines of those that race or are unsafe.
inputs:
  paths:
    description: Dumps, globs (`**` spans folders) or folders, separated by white space. Without them, the `paths` of tileverify.yaml.
    default: ""
  options:
    description: More options of `tileverify check`, separated by white space.
    default: ""
  sarif:
    description: Where the SARIF log goes.
    default: tileverify.sarif
  counterexamples:
    description: Where the traces go, and `index.html`, the run's page.
    default: tileverify-traces
runs:
  using: composite
  steps:
    # The inputs pass through the environment, so that none is read as shell code. The program expands the globs.
    - name: Build and run tileverify
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        OPTIONS: ${{ inputs.options }}
        SARIF: ${{ inputs.sarif }}
        COUNTEREXAMPLES: ${{ inputs.counterexamples }}
      run: >-
        set -f;
        "$GITHUB_ACTION_PATH/scripts/build-and-run.sh" check
        --sarif "$SARIF" --counterexamples "$COUNTEREXAMPLES" --html "$COUNTEREXAMPLES/index.html"
        $OPTIONS -- $PATHS
