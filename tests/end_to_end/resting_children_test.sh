#!/usr/bin/env bash
# Usage: resting_children_test.sh MAYFLY_BENCH. Checks that 10,000 children on resting parents add nothing to a tick.
set -euo pipefail
profile=$(mktemp)
trap 'rm -f "$profile"' EXIT
declare -A counts
for side in with without; do
  line=$(valgrind --quiet --tool=callgrind --callgrind-out-file="$profile" --toggle-collect="bench::counted_${side}_children*" \
    "$1" children --ticks 100)
  counts[$side]=$(awk '$1 == "totals:" { print $2 }' "$profile")
done
echo "Instructions in 100 ticks: ${counts[with]} with the children, and ${counts[without]} without. $line"
((counts[without] > 0 && counts[with] * 100 <= counts[without] * 105))
# A heartbeat counts the bytes that came before, so it is a little longer after a larger world.
jq --exit-status '.verified and .withBytesPerTick - .withoutBytesPerTick < 0.1' <<<"$line"
