#!/usr/bin/env bash
# Checks that the soak tells a leak from warm-up.
set -euo pipefail
# shellcheck source=scripts/processes.sh
source "$(dirname "$0")/../../scripts/processes.sh"

# Usage: judge DESCRIPTORS KIB. Each is an expression in `second`.
judge() {
  for ((second = 0; second < 400; second++)); do echo "server $second $(($1)) $(($2))"; done |
    jq --raw-input --raw-output --null-input --from-file "$(dirname "$0")/growth.jq"
}
expect 0 'server: 20000 to 20000 KiB, 30 to 30 descriptors' judge '30' 'second < 100 ? 200 * second : 20000'
expect 1 '*These have grown: server*' judge '30' '20000 + 15 * second'
expect 1 '*These have grown: server*' judge '30 + second / 30' '20000'
