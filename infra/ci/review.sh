#!/usr/bin/env bash
# Usage: review.sh FORMAT REPORT BASE [ARGUMENT...]
# Prints the new findings in FORMAT, and writes the diff to REPORT as Markdown. With an empty BASE, it prints every
# finding and makes no diff. The arguments go to both `varforge check` and `varforge diff`.
set -uo pipefail
format=$1 report=$2 base=$3
shift 3
cli="$(dirname "${BASH_SOURCE[0]}")/../../dist/cli.js"

# A pull request's templates can read the environment, so none of the job's tokens are passed on.
kept=()
for name in PATH HOME "${!ANSIBLE_@}" "${!VARFORGE_LIMIT_@}"; do kept+=("$name=${!name-}"); done
varforge() { env -i "${kept[@]}" node "$cli" "$@"; }

status=0
rm -f "$report"
if [[ -n $base ]]; then
  varforge diff "$base" "$@" --format markdown >"$report"
  # Exit code 1 only says that something changes.
  if (($? > 1)); then
    status=2
    echo "Varforge could not compare this change. The job's log says why." >"$report"
  fi
fi
varforge check "$@" ${base:+--since "$base"} --format "$format" || status=$?
exit "$status"
