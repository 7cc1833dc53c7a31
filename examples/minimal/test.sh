#!/bin/sh
# Usage: test.sh SERVER CLIENT. Runs them together on a free port, and checks what the client prints.
set -eu
log=$(mktemp)
"$1" --listen tcp://127.0.0.1:0 2>"$log" &
server=$!
trap 'kill "$server"; rm "$log"' EXIT
until url=$(grep -o 'tcp://.*' "$log"); do
  kill -0 "$server"
  sleep 0.1
done

story=$("$2" "$url")
echo "$story"
[ "$story" = "a monster appears with 100 health
it has 60 left
it has 20 left
it dies" ]
