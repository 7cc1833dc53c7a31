#!/usr/bin/env bash
# Usage: instructions_test.sh MAYFLY_BENCH server|client MOST SCENARIO [ARGS]. Guards the instructions for an update.
set -euo pipefail
profile=$(mktemp)
trap 'rm -f "$profile"' EXIT
line=$(valgrind --quiet --tool=callgrind --callgrind-out-file="$profile" --toggle-collect="bench::counted_$2*" \
  "$1" "${@:4}" --counted --ticks 10)
[[ $line =~ \"updates\":([0-9]+),\"verified\":true ]]
# Far fewer means that the counting has missed the work, or that the limit is due to come down.
awk -v updates="${BASH_REMATCH[1]}" -v most="$3" '
  $1 == "totals:" { each = $2 / updates }
  END { printf "%.1f instructions an update, and the limit is %s\n", each, most; exit !(each <= most && each > most / 2) }' "$profile"
