#!/usr/bin/env bash
# Usage: hosting_test.sh CASE BIN_FOLDER TRADING_SERVER. Operates real servers on loopback.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/processes.sh
source "$root/scripts/processes.sh"
PATH=$2:$PATH
trading_server=$3
cd "$scratch"
cp "$root/tests/support/game.proto" .
stock=(mayfly-server --schema game.proto --dev)
anywhere=--listen=tcp://127.0.0.1:0
echo '{"entities": [{"id": 7, "components": {"game.Health": {"current": 5}, "mayfly.Persistent": {"key": "ann"}}},
                    {"id": 8, "components": {"game.Health": {}}}]}' >world.json

stop_server() {
  kill "$server"
  wait "$server"
}

# Usage: ask PATH [CURL_OPTION...]. Prints the body and the status.
ask() { curl --silent --noproxy '*' --write-out '%{http_code}' "${@:2}" "$(await_text server.log 'http://[0-9.:]*')$1" | tr '\n' ' '; }

# Usage: await_answer PATH PATTERN
await_answer() {
  for _ in {1..200}; do
    ask "$1" >answer
    grep -q -- "$2" answer && return
    sleep 0.05
  done
  fail "$1 gave $(cat answer)"
}

make_store() {
  start_server "${stock[@]}" --store world.db --world world.json
  stop_server
}

AWorldFileSeedsOnlyANewStore() {
  expect 1 '*absent.json: No such file*' "${stock[@]}" "$anywhere" --store world.db --world absent.json
  start_server "${stock[@]}" --store world.db --world world.json
  echo '{"op": "request", "type": "mayfly.UnloadEntity", "value": {"value": 7}}' | mayfly console "$url" --attribute worker >told
  grep -q '"reason": "Unloaded"' told || fail "$(cat told)"
  mayfly store backup world.db backup.db
  stop_server

  start_server "${stock[@]}" --store world.db --world world.json
  await_text server.log '0 entities in the world and 1 unloaded'
  echo '{"op": "request", "type": "mayfly.LoadEntity", "value": {"key": "ann"}}' | mayfly console "$url" --attribute worker >told
  grep -q '"entity": 7.*"current": 5' told || fail "$(cat told)"
  grep -q '"entity": 8' told || fail "the scenery has gone: $(cat told)"
  stop_server

  mayfly store export world.db >export.json
  expect 0 '*"entities"*' mayfly store export world.db --as-world
  mayfly store import copy.db export.json
  mayfly store export copy.db | cmp - export.json
  expect 1 '*has been used already*' mayfly store import copy.db export.json
  expect 1 'backup.db exists already*' mayfly store backup world.db backup.db
  expect 0 '*"id": 7*"current": 5*' mayfly store export backup.db
  expect 1 "export.json:*this is a store's export*" "${stock[@]}" "$anywhere" --world export.json
  expect 1 'cannot use the store absent.db: *No such file*' mayfly store export absent.db
  expect 1 'cannot write the output' bash -c 'mayfly store export world.db >/dev/full'
}

AMistakeInAFilesNameLosesNothing() {
  make_store
  for file in world.db world.db-wal world.db-shm world.db.commit; do
    expect 1 "the capture would replace $file:*" "${stock[@]}" "$anywhere" --store world.db --capture $file
  done
  for file in world.db world.json game.proto; do
    expect 1 "*cannot write $file: it exists and is not a capture*" "${stock[@]}" "$anywhere" --world world.json --capture $file
  done
  expect 0 '*"current": 5*' mayfly store export world.db

  expect 2 'STORE: expected the name of a file*' mayfly store export ''
  mkfifo pipe
  expect 1 'cannot use the store pipe: it is not a regular file' mayfly store import pipe world.json
  expect 1 'cannot write absent/copy.db: No such file or directory' mayfly store backup world.db absent/copy.db
  # The limit must leave room for the store's own -shm file, which takes 32 KiB.
  jq --null-input '{entities: [range(1; 5000) | {id: ., components: {"mayfly.Persistent": {}}}]}' >large.json
  mayfly store import large.db large.json --schema game.proto
  expect 1 'cannot use the store copy.db: a write failed*' prlimit --fsize=40000 mayfly store backup large.db copy.db
  expect 0 '' find . -name 'copy.db*'
  expect 1 'cannot write the output' bash -c 'mayfly-server --schema game.proto --print-config >/dev/full'
}

ASecondServerIsRefused() {
  start_server "${stock[@]}" --store world.db --world world.json --admin 127.0.0.1:0
  ln -s world.db link.db
  expect 1 'the capture would replace world.db*' "${stock[@]}" "$anywhere" --store world.db --capture link.db
  kill -USR1 "$server"
  rm -f world.db.*
  expect 1 'cannot use the store link.db: another server is using it' "${stock[@]}" "$anywhere" --store link.db
  expect 1 'cannot serve --admin on *: Address already in use' \
    "${stock[@]}" "$anywhere" --admin "$(await_text server.log 'http://.*' | cut -d/ -f3)"
  stop_server
  expect 0 '*"current": 5*' mayfly store export world.db
}

AReadOnlyFolderIsRefused() {
  make_store
  mkdir locked empty
  cp world.db world.db.commit locked
  mayfly store backup world.db locked/backup.db
  cp "$(command -v mayfly-server)" "$(command -v mayfly)" .
  chmod -R a+rwX .
  chmod a-w locked empty
  # Root may write anywhere.
  local user=()
  ((EUID != 0)) || user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
  local run=("${user[@]}" ./mayfly-server --schema game.proto "$anywhere")
  expect 1 'cannot use the store empty/world.db: *Permission denied' "${run[@]}" --store empty/world.db
  expect 1 'cannot use the store locked/world.db: *read-only*' "${run[@]}" --store locked/world.db
  expect 0 '*"current": 5*' "${user[@]}" ./mayfly store export locked/backup.db
  expect 1 'cannot write empty/copy.db: Permission denied' "${user[@]}" ./mayfly store backup locked/backup.db empty/copy.db
  chmod u+w locked empty
  cmp world.db locked/world.db
  chmod a-w world.db
  expect 1 'cannot use the store world.db: *read-only*' "${run[@]}" --store world.db
}

# A limit on the size of files fails a write as a full disk does, and needs no privileges.
AFullDiskLosesNothingThatWasCommitted() {
  start_server "$trading_server" --store market.db --commit-period 0.05 --admin 127.0.0.1:0
  await_answer /metrics 'commits_total{outcome="ok"} [1-9]'
  prlimit --pid "$server" --fsize=20000:
  await_text server.log 'cannot use the store market.db: .*a write failed.*; the game goes on'
  await_answer /metrics 'store_lag_seconds [1-9]'
  expect 0 'ok 200' ask /healthz
  prlimit --pid "$server" --fsize=unlimited:
  await_text server.log 'the store is being written again'

  prlimit --pid "$server" --fsize=20000:
  kill "$server"
  if wait "$server"; then fail "It exited with 0, though its last commit failed."; fi
  await_text server.log 'the last changes are lost'
  start_server "$trading_server" --store market.db
  await_text server.log '301 entities in the world'
}

HealthFollowsTheTicks() {
  start_server "$trading_server" --admin 127.0.0.1:0 --stall-limit 0.5 --hang-while hang
  await_answer /readyz 'ready 200'
  touch hang
  await_answer /healthz 'stalled 503'
  expect 0 'stalled 503' ask /readyz
  expect 0 '*mayfly_tick_duration_seconds_count*200' ask /metrics
  rm hang
  await_answer /healthz 'ok 200'
  expect 0 '*404' ask /other
  expect 0 '*405' ask /healthz --data x
  expect 0 '*403' ask /metrics --header 'Host: game.example'
}

TheAdminTokenGuardsTheMetricsAndNotTheProbes() {
  echo short >token
  expect 1 '*at least 16 characters' "${stock[@]}" "$anywhere" --admin 127.0.0.1:0 --admin-token-file token
  # It is refused before anything is bound.
  expect 1 '0.0.0.0 is not a loopback address, so --admin needs --admin-token-file*' "${stock[@]}" "$anywhere" --admin 0.0.0.0:0
  printf '\xEF\xBB\xBF0123456789abcdef\r\n' >token
  start_server "${stock[@]}" --admin 127.0.0.1:0 --admin-token-file token
  expect 0 '*401' ask /metrics
  expect 0 '*401' ask /metrics --oauth2-bearer 0123456789abcde
  expect 0 '*mayfly_* 200' ask /metrics --oauth2-bearer 0123456789abcdef --header 'Host: game.example'
  expect 0 'ok 200' ask /healthz --header 'Host: 10.0.0.7:9090'
  expect 0 'ready 200' ask /readyz --header 'Host: 10.0.0.7:9090'
}

TheMetricsPassPromtool() {
  start_server arena-server --store arena.db --admin 127.0.0.1:0
  arena-client "$url" --bots 4 >/dev/null &
  expect 1 '*a name is*' arena-client "$url" --name 'Not A Name'
  await_answer /metrics 'mayfly_commands_total{command="arena.Commands.Snatch",status="Success"}'
  await_answer /metrics 'mayfly_round_trip_seconds_count [1-9]'
  curl --silent --noproxy '*' "$(await_text server.log 'http://.*')/metrics" >scraped
  expect 0 '' promtool check metrics <scraped
  for series in 'clients{state="player"} 4' 'system_duration_seconds_count{system="Countdowns"} [1-9]' \
    'component_sent_bytes_total{component="mayfly.Position"} [1-9]' 'refused_connections_total{reason="Refused"} 1' \
    'store_lag_seconds '; do
    grep -q "^mayfly_$series" scraped || fail "There is no $series in: $(cat scraped)"
  done
}

SigtermDrains() {
  start_server arena-server --store arena.db --capture arena.mayfly --admin 127.0.0.1:0 --drain-time 60 --dev --log-format json
  url=${url%%\"*}
  mayfly watch "$url" --name ann --kind Disconnected >told 2>&1 &
  local watcher=$!
  await_text server.log 'ann joined'
  kill "$server"
  await_answer /readyz 'draining 503'
  expect 0 'ok 200' ask /healthz
  expect 1 "*shut down at its operator's request*" arena-client "$url"
  [[ ! -s told ]] || fail "The client that was in was told: $(cat told)"
  stop_server
  wait "$watcher" || true
  await_text told "ServerShutDown.*at its operator's request"
  jq --exit-status --slurp 'all(has("message"))' server.log
  expect 0 '{*"whole": true*' mayfly info arena.mayfly --json
  expect 0 '*arena.Leaderboard*' mayfly store export arena.db
  expect 0 'no divergence in *' arena-server --rerun arena.mayfly

  start_server arena-server --drain-time 60 --dev
  mayfly watch "$url" --name ann >/dev/null &
  await_text server.log 'ann joined'
  kill "$server"
  await_text server.log draining
  kill $!
  wait "$server"
}

"$1"
