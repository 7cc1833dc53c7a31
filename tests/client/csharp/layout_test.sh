#!/usr/bin/env bash
# Usage: layout_test.sh BUILD_FOLDER
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=scripts/processes.sh
source "$here/../../../scripts/processes.sh"

mcs -reference:"$1/lib/Mayfly.dll" -out:"$scratch/Layout.exe" "$here/Layout.cs"
MONO_PATH=$1/lib mono "$scratch/Layout.exe" >"$scratch/layout.c"
(($(grep -c offsetof "$scratch/layout.c") > 100)) || fail "Too few fields were found."
cc -fsyntax-only -I "$here/../../../client/c/include" "$scratch/layout.c"
