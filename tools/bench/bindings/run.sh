#!/usr/bin/env bash
# Usage: run.sh BUILD_FOLDER ENTITIES TICKS. One server moves that many entities for a C++, a C and a C# client at once.
# Prints a line of JSON.
set -euo pipefail
# shellcheck source=scripts/processes.sh
source "$(dirname "$0")/../../../scripts/processes.sh"

timeout 300 "$1/bin/bindings-cpp" "$2" "$3" 3 >"$scratch/server" &
url=$(await_text "$scratch/server" 'tcp://.*')
timeout 300 "$1/bin/bindings-cpp" "$url" >"$scratch/cpp" &
timeout 300 "$1/bin/bindings-c" "$url" >"$scratch/c" &
timeout 300 mono "$1/lib/Bindings.exe" "$url" >"$scratch/csharp"
wait
cat "$scratch"/{cpp,c,csharp} | jq --slurp --compact-output --exit-status '. as [$cpp, $sum, $c, $c_sum, $csharp, $csharp_sum]
  | {cppNs: $cpp, cNs: $c, csharpNs: $csharp, cRatio: ($c / $cpp), csharpRatio: ($csharp / $cpp),
     verified: ($sum > 0 and ([$c_sum, $csharp_sum] | all(. - $sum | fabs <= 1)))}
  | if .verified then . else error("the clients saw different updates") end'
