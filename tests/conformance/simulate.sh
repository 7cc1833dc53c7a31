#!/usr/bin/env bash
# Usage: simulate.sh BUILD_FOLDER ADAPTER [ARGUMENT...]. Compares a client with the C++ one, in every frame of random games.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=scripts/processes.sh
source "$here/../../scripts/processes.sh"
bin=$1/tests/bin
shift

mkdir "$scratch/scripts"
MAYFLY_SCRIPTS=$scratch/scripts "$bin/conformance_recorder" --gtest_brief=1 --gtest_filter='Simulation.*'
node "$here/driver/import.js" "$scratch/scripts" "$scratch/cases" "$bin/cpp_adapter"
node "$here/driver/run.js" "$scratch/cases" -- "$@"
