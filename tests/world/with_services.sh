#!/usr/bin/env bash
# Usage: with_services.sh COMMAND... Runs it with a new NATS in $WORLD_CLUSTER, and a new PostgreSQL in $WORLD_STORE.
set -euo pipefail
# shellcheck source=processes.sh
source "$(dirname "$0")/../../scripts/processes.sh"
# shellcheck source=services.sh
source "$(dirname "$0")/../../scripts/services.sh"

start_postgres
start_nats
WORLD_CLUSTER=$cluster WORLD_STORE=$store "$@"
