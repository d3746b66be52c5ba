name: Varforge
description: Finds what a pull request breaks in an Ansible repo, and shows what it changes on each host.

inputs:
  project:
    description: The folder that holds ansible.cfg.
    default: .
  arguments:
    description: What `varforge check` and `varforge diff` are given, split at spaces. For example `site.yml -i prod`.
    default: --all
  checkout:
    description: Whether to check out the repo. Set it to false if an earlier step has done so with `fetch-depth` 0.
    default: "true"
  submodules:
    description: As for actions/checkout. Set it to false if the job's token cannot read them.
    default: recursive
  comment:
    description: Whether to keep the diff in a comment on the pull request.
    default: "true"
  token:
    description: Writes the comment, and is used for nothing else.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - if: inputs.checkout == 'true'
      uses: actions/checkout@v5
      with:
        fetch-depth: 0
        submodules: ${{ inputs.submodules }}
        persist-credentials: false
    - uses: actions/setup-node@v5
      with:
        node-version: 24
        package-manager-cache: false
    - name: Build Varforge
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --no-audit --no-fund

    - name: Review
      shell: bash
      env:
        PROJECT: ${{ inputs.project }}
        ARGUMENTS: ${{ inputs.arguments }}
        BASE: ${{ github.event.merge_group.base_sha }}
      run: |
        if [[ $GITHUB_EVENT_NAME == pull_request ]]; then BASE=$(git merge-base "origin/$GITHUB_BASE_REF" HEAD); fi
        read -ra arguments <<<"${ARGUMENTS//$'\n'/ }"
        bash "$GITHUB_ACTION_PATH/infra/ci/review.sh" github "$RUNNER_TEMP/varforge.md" "$BASE" -C "$PROJECT" "${arguments[@]}"

    # A fork's token cannot write comments, so the job's summary has the diff too.
    - name: Show the diff
      if: ${{ !cancelled() }}
      shell: bash
      env:
        PROJECT: ${{ inputs.project }}
        ARGUMENTS: ${{ inputs.arguments }}
        COMMENT: ${{ inputs.comment }}
        COMMENT_TOKEN: ${{ inputs.token }}
      run: |
        [[ -s $RUNNER_TEMP/varforge.md ]] || exit 0
        cat "$RUNNER_TEMP/varforge.md" >>"$GITHUB_STEP_SUMMARY"
        [[ $COMMENT == true && $GITHUB_EVENT_NAME == pull_request ]] || exit 0
        node "$GITHUB_ACTION_PATH/dist/cli.js" comment "$RUNNER_TEMP/varforge.md" --key "$PROJECT $ARGUMENTS"
