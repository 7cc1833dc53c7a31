#!/usr/bin/env bash
# Usage: bench_test.sh MAYFLY_BENCH SCENARIO CHECKSUM MOST_BYTES [ARGS]. Guards what is repeatable: state and bytes.
set -euo pipefail

line=$("$1" "$2" "${@:5}")
echo "$line"
[[ $line == *"\"worldChecksum\":$3,"* && $line == *'"verified":true'* && $line =~ \"bytesPerEntityUpdate\":([0-9.]+) ]]
awk -v bytes="${BASH_REMATCH[1]}" -v most="$4" 'BEGIN { exit !(bytes <= most) }'
