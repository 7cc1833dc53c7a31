#!/usr/bin/env bash
# Usage: play_arena.sh BIN_FOLDER PLAYER... Runs a match of three C++ bots and the player, which is given the URL. The
# player must have moved, and must end with the server's state.
set -euo pipefail
# shellcheck source=scripts/processes.sh
source "$(dirname "$0")/../../../scripts/processes.sh"

start_server "$1/arena-server" --players 4 --seconds 3 --capture "$scratch/match.mayfly"
"$1/arena-client" "$url" --bots 3 >"$scratch/bots" &
"${@:2}" "$url" >"$scratch/player" || fail "The player failed: $(cat "$scratch/player")"
wait "$server" || fail "The server failed: $(cat "$scratch/server.log")"
cat "$scratch/player"
grep -qx "$(grep '^state ' "$scratch/server.out")" "$scratch/player" || fail "The server ended with: $(cat "$scratch/server.out")"
"$1/mayfly" replay "$scratch/match.mayfly" | jq --slurp --exit-status '
  (map(select(.type == "arena.Player" and .kind == "ComponentAdded" and (.value.name | startswith("bot") | not)))[0].entity) as $player
  | map(select(.entity == $player))
  | any(.type == "arena.Input" and .value.fire) and (map(select(.type == "mayfly.Position")) | length > 10)' >/dev/null ||
  fail "The player did not run and shoot."
