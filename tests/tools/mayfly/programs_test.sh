#!/usr/bin/env bash
# Usage: programs_test.sh CASE BIN_FOLDER PROTOC PROTOBUF_INCLUDES. Runs mayfly and mayfly-server on real loopback sockets.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
# shellcheck source=scripts/processes.sh
source "$root/scripts/processes.sh"
PATH=$2:$PATH
protoc=("$3" -I "$root/tests/support" -I "$root/proto" -I "$4")
game=$root/tests/support/game.proto

cd "$scratch"
echo '{"entities": [{"id": 7, "components": {"game.Health": {"current": 5}, "mayfly.Position": {"x": 1.3}}}]}' >world.json

start_large_world() {
  { echo '{"entities": ['; seq -f '{"id": %g, "components": {"game.Health": {}}},' 5000; echo '{}]}'; } >large.json
  start_server mayfly-server --schema "$game" --world large.json
}

AWorldIsServedAndChanged() {
  start_server mayfly-server --schema "$game" --world world.json --dev --position-precision 0.5 --tick-rate 100 \
    --bytes-per-tick 1000
  expect 0 '{"tick": *, "entity": 7, "kind": "ComponentAdded", "type": "mayfly.Position", "value": {"x": 1.5, "y": 0, "z": 0}}' \
    mayfly watch --type mayfly.Position "$url" --ticks 10

  mayfly watch "$url" >watch.out &
  await_text watch.out Synchronized
  expect 0 '*"status": "Success"*' mayfly console "$url" --attribute worker <<'LINES'
{"op": "create", "components": {"game.Bag": {}, "mayfly.Access": {"components": {"game.Bag": {"write": {"any_of": ["worker"]}}}}}}
{"op": "update", "entity": 8, "type": "game.Bag", "value": {"label": "mine"}}
{"op": "delete", "entity": 7}
LINES
  await_text watch.out '"entity": 8, "kind": "ReceivedUpdates", "type": "game.Bag", "value": {"label": "mine"}}'
  await_text watch.out '"entity": 7, "kind": "EntityRemoved"'
  kill "$server"
  wait "$server"
  wait $!
}

ADescriptorSetServesToo() {
  "${protoc[@]}" --descriptor_set_out=bare.pb game.proto
  "${protoc[@]}" --descriptor_set_out=whole.pb --include_imports --include_source_info game.proto
  expect 0 compatible mayfly schema check bare.pb "$game"
  start_server mayfly-server --schema whole.pb --world world.json
  expect 0 '*"current": 5*' mayfly watch "$url" --ticks 1
}

BadInputStopsTheServer() {
  local serve=(mayfly-server --schema "$game" --listen tcp://127.0.0.1:0)
  sed 's/5/"five"/' world.json >bad.json
  expect 1 'bad.json:1:67: entity 7: game.Health.current: expected a whole number * but found "five"' "${serve[@]}" --world bad.json
  expect 2 '--bytes-per-tick: expected a whole number*' "${serve[@]}" --bytes-per-tick=-1
  expect 2 '--tick-rate: expected a number from 1 to 1000*' "${serve[@]}" --tick-rate 0
  # The schema is absent, so that nothing would listen even if the address were let through.
  expect 2 '--dev * 0.0.0.0 is not a loopback address' mayfly-server --schema absent.proto --dev --listen tcp://0.0.0.0:0
}

ExitStatuses() {
  expect 1 'incompatible*Health field 1*' mayfly schema check "$game" "$root/tests/support/other_game.proto"
  expect 2 'absent.proto: No such file or directory' mayfly schema check "$game" absent.proto
  expect 2 'bad URL*' mayfly watch 127.0.0.1

  start_server mayfly-server --schema "$game" --world world.json
  expect 2 '--kind: Added not in*' mayfly watch "$url" --kind Added
  expect 2 '--ticks: expected a whole number*' mayfly watch "$url" --ticks 0
  expect 0 '*ClientLeft*' mayfly console "$url" </dev/null
  expect 1 "*did not grant 'worker'*line 1: PermissionDenied*" \
    mayfly console "$url" --attribute worker <<<'{"op": "delete", "entity": 7}'
  expect 1 'cannot write the output: No space left on device' bash -c "mayfly watch $url >/dev/full"
  kill "$server"
  wait "$server"
  expect 1 "cannot connect to $url: Connection refused" mayfly watch "$url"
}

SignalsAndClosedPipesEndAWatch() {
  start_server mayfly-server --schema "$game" --world world.json --dev
  for signal in INT TERM; do
    mayfly watch "$url" --name $signal >$signal.out &
    await_text $signal.out Synchronized
    kill -s $signal $!
    wait $!
    await_text $signal.out ClientLeft
    await_text server.log "$signal.* the client left"
  done
  # The world is idle, so no later write finds the pipe closed.
  mayfly watch "$url" --name piped | head -n 1
  await_text server.log 'piped.* the client left'
}

BotsLoadAServer() {
  start_server mayfly-server --schema "$game" --world world.json --dev --send-threads 2
  expect 0 'joined      30 of 30*round trip  p50 *' mayfly bots "$url" --count 30 --seconds 0.5 --payload 'bot-{n}'
  await_text server.log 'bot-30.* the client left'
  expect 1 '*ConnectFailed (Too many open files)*' bash -c "ulimit -n 20 && mayfly bots $url --count 30 --seconds 0.1"
  expect 2 '--seconds: expected a number from*' mayfly bots "$url" --count 1 --seconds nan
  kill "$server"
  wait "$server"
  expect 1 '{"bots": 3, "joined": 0, *"ConnectFailed (Connection refused)": 3}}' mayfly bots "$url" --count 3 --json
}

AStalledReaderStaysConnected() {
  start_large_world
  mkfifo stalled
  exec 3<>stalled
  mayfly watch "$url" >stalled &
  local interrupted=$!
  # Longer than the server's timeout.
  mayfly watch "$url" --ticks 1 | { sleep 11 && cat; } >late.out
  [[ $(grep -c EntityAdded late.out) == 5001 ]] || fail "lines were lost"
  ! grep 'nothing was heard' server.log || fail "a watcher timed out"
  kill -INT $interrupted
  wait $interrupted
}

"$1"
