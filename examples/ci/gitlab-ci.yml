# Include this in the .gitlab-ci.yml of your Ansible repo. Set the variables in that file, where forks have them too.
#   VARFORGE_PACKAGE    the git URL or tarball that you install Varforge from
#   VARFORGE_ARGUMENTS  optional: what `varforge check` and `varforge diff` are given. The default is --all
# A job's own token cannot write notes. For the diff as a note, put an access token with the `api` scope in the
# CI/CD variable COMMENT_TOKEN. Without it, the merge request links to the diff.
varforge:
  image: node:24
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
    GIT_SUBMODULE_STRATEGY: recursive
    GIT_SUBMODULE_FORCE_HTTPS: "true"
  before_script:
    - home=$(mktemp -d)
    - npm install --prefix "$home" --no-audit --no-fund "${VARFORGE_PACKAGE:?must name the package to install}"
  script:
    # Only a pipeline on a merged result has the first of these.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - read -ra arguments <<<"${VARFORGE_ARGUMENTS:---all}"
    - reports=$(mktemp -d) status=0
    - bash "$home/node_modules/varforge/infra/ci/review.sh" gitlab "$reports/varforge-diff.md" "$base" "${arguments[@]}" >"$reports/varforge-findings.json" || status=$?
    - mv "$reports"/* .
    - if [[ -n ${COMMENT_TOKEN-} ]]; then node "$home/node_modules/varforge/dist/cli.js" comment varforge-diff.md --key "$CI_JOB_NAME"; fi
    - exit "$status"
  artifacts:
    when: always
    expose_as: Varforge diff
    paths: [varforge-diff.md]
    reports:
      codequality: varforge-findings.json
