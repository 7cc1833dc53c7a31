#!/usr/bin/env bash
# Usage: captures_test.sh CASE BIN_FOLDER. Captures real processes on loopback, and runs the tools on their files.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/processes.sh
source "$root/scripts/processes.sh"
PATH=$2:$PATH
cd "$scratch"

# Leaves server.mayfly and ant.mayfly, and sets $state to the line with the final checksum.
play_match() {
  start_server arena-server --players 8 --seconds 2 --seed 1 --capture server.mayfly
  arena-client "$url" --bots 7 >/dev/null &
  arena-client "$url" --name ant --capture ant.mayfly >ant.report
  wait $! "$server"
  state=$(grep '^state ' server.out)
}

# Usage: await_tick TICK. Waits until the server at $url has run it.
await_tick() {
  mayfly watch "$url" --ticks "$1" --kind Disconnected >/dev/null
}

AKilledServersCapturePlays() {
  start_server arena-server --dev --players 0 --capture server.mayfly
  await_tick 100
  kill -KILL "$server"
  wait "$server" || true
  expect 0 '*server.mayfly was cut short*"whole": false*' mayfly info server.mayfly --json
  # At least 100 ticks ran, and at most the last second may be lost.
  expect 0 '*"arena.Npc": {"steps": 49}*' mayfly state server.mayfly --tick 50
  expect 0 '*was cut short*saw ReceivedUpdates [1-9]*' arena-client replay://server.mayfly --speed 20
  expect 0 '*no divergence in*' arena-server --rerun server.mayfly
  mayfly cut server.mayfly -o whole.mayfly
  zstd --test whole.mayfly
  expect 0 '{*"whole": true*' mayfly info whole.mayfly --json
}

ASignalSavesTheRecentPast() {
  echo '{"entities": [{"id": 7, "components": {"game.Health": {"current": 5}}}]}' >world.json
  mkdir saved
  start_server mayfly-server --schema "$root/tests/support/game.proto" --world world.json --flight-recorder 5 \
    --flight-folder saved
  await_tick 5
  kill -USR1 "$server"
  await_text server.log 'saving the recent past'
  kill "$server"
  wait "$server"
  expect 0 '{"entities": *"id": 7*"current": 5*' mayfly state saved/flight-????????T??????.???Z-*.mayfly
}

AChangedDamageIsPinnedToItsTick() {
  play_match
  expect 0 'no divergence in * ticks' arena-server --rerun server.mayfly
  local hit
  hit=$(mayfly replay server.mayfly --type arena.Damaged | sed -nE '1s/^\{"tick": ([0-9]+),.*/\1/p')
  expect 1 "*diverge at tick $hit, entity *, arena.Health, current: [0-9]* against [0-9]*" \
    arena-server --rerun server.mayfly --damage 21
  expect 2 "ant.mayfly is a client's capture*" arena-server --rerun ant.mayfly
}

TheToolsWorkOnAMatch() {
  play_match
  zstd --test server.mayfly ant.mayfly
  expect 0 "$(cat ant.report)" arena-client replay://ant.mayfly --name ant --speed 20
  expect 0 "*$state" arena-client replay://server.mayfly --as ant --speed 20
  expect 0 'no difference in ticks *' mayfly diff server.mayfly ant.mayfly
  expect 0 '*recorded by * server*ant*ClientLeft*mayfly.Position*' mayfly info server.mayfly
  mayfly cut server.mayfly --from 40 --to 60 -o part.mayfly
  expect 0 '{"first_tick": 40, "last_tick": 60, "difference": null}' mayfly diff part.mayfly server.mayfly --json

  mayfly state server.mayfly --tick 50 >world.json
  start_server mayfly-server --schema "$root/examples/arena/arena.proto" --world world.json --capture stock.mayfly
  await_tick 2
  kill "$server"
  wait "$server"
  mayfly state stock.mayfly | cmp - world.json
  expect 1 'tick 1, entity *against*' mayfly diff server.mayfly stock.mayfly
}

ACaptureIsServedToGameClients() {
  play_match
  local view
  for view in --speed=5 '--speed=5 --client=ant'; do
    # shellcheck disable=SC2086
    mayfly replay server.mayfly --serve "$TRANSPORT://127.0.0.1:0" "${credentials[@]}" $view 2>serve.log &
    expect 0 "*$state" arena-client "$(await_text serve.log "$TRANSPORT://.*")"
    kill -INT $!
    wait $!
    rm serve.log
  done
}

BadFilesAreRefused() {
  expect 1 '*arena.proto is not a Mayfly capture*' mayfly info "$root/examples/arena/arena.proto"
  expect 1 'cannot read absent: No such file or directory' mayfly replay absent
  expect 2 'cannot read absent: No such file or directory' mayfly diff absent absent
  expect 1 'cannot read absent: No such file or directory' arena-client replay://absent
  expect 1 '*cannot write absent/file: No such file or directory' \
    arena-server --listen tcp://127.0.0.1:0 --capture absent/file
  local old=$root/tests/data/captures/version-1/server.mayfly
  expect 2 '*has only ticks 1 to 250' mayfly state "$old" --tick 251
  expect 2 '--from must not be after --to' mayfly cut "$old" --from 9 --to 8 -o part.mayfly
  expect 1 'cannot write *absent/part.mayfly: No such file or directory' mayfly cut "$old" -o absent/part.mayfly
  echo mine >notes
  expect 1 'cannot write notes: it exists and is not a capture*' mayfly cut "$old" -o notes
  expect 0 mine cat notes
  expect 1 'cannot write part.mayfly: File too large' prlimit --fsize=100 mayfly cut "$old" -o part.mayfly
  expect 0 '' find . -name 'part*'
  expect 2 '--type: *' mayfly replay "$old" --type game.Helth
  expect 1 'cannot write the output: No space left on device' bash -c "mayfly replay '$old' >/dev/full"
}

AFullDiskStopsOnlyTheCapture() {
  start_server arena-server --players 1 --seconds 1 --capture /dev/full
  expect 0 '*state *' arena-client "$url"
  if wait "$server"; then fail "It exited with 0, though its capture failed."; fi
  await_text server.log 'the capture has stopped: cannot write /dev/full: No space left on device'
}

"$1"
