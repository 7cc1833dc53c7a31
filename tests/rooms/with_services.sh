#!/usr/bin/env bash
# Usage: with_services.sh COMMAND... Runs it with a PostgreSQL and a NATS of its own.
set -euo pipefail
# shellcheck source=scripts/processes.sh
source "$(dirname "$0")/../../scripts/processes.sh"
# shellcheck source=scripts/services.sh
source "$(dirname "$0")/../../scripts/services.sh"
start_postgres
start_nats
MAYFLY_TEST_STORE=$store MAYFLY_TEST_CLUSTER=$cluster "$@"
