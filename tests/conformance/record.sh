#!/usr/bin/env bash
# Usage: record.sh BUILD_FOLDER NAME_PATTERN. Runs the recorder's tests of that name, and writes their cases.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=scripts/processes.sh
source "$here/../../scripts/processes.sh"

MAYFLY_SCRIPTS=$scratch "$1/tests/bin/conformance_recorder" --gtest_brief=1 --gtest_filter="Record*.$2"
node "$here/driver/import.js" "$scratch" "$here/cases/recorded" "$1/tests/bin/cpp_adapter"
