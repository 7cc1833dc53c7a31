#!/usr/bin/env bash
# Usage: world.sh MAYFLY_BENCH [FLAGS...]. Runs `mayfly-bench world` on a new NATS and a new PostgreSQL.
set -euo pipefail
# shellcheck source=processes.sh
source "$(dirname "$0")/../../scripts/processes.sh"
# shellcheck source=services.sh
source "$(dirname "$0")/../../scripts/services.sh"

start_postgres
start_nats
"$1" world --cluster "$cluster" --store "$store" --nats-process "$nats" --postgres-process "$postgres" "${@:2}"
