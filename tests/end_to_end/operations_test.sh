#!/usr/bin/env bash
# Usage: operations_test.sh CASE BIN_FOLDER. What real servers do to files, and when their process is treated badly.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/processes.sh
source "$root/scripts/processes.sh"
PATH=$2:$PATH
cd "$scratch"
umask 022
stock=(mayfly-server --schema "$root/tests/support/game.proto" --dev)
anywhere=--listen=tcp://127.0.0.1:0

# Usage: make_world COUNT
make_world() {
  jq --null-input --argjson count "$1" '{entities: [range($count) | {components: {"mayfly.Persistent": {}}}]}' >world.json
}

# Usage: end_server SIGNAL
end_server() {
  kill "-$1" "$server"
  wait "$server" || [[ $1 == KILL ]]
}

# Usage: await_ticks COUNT
await_ticks() { mayfly watch "$url" --ticks "$1" --kind Disconnected; }

# Usage: metrics [CURL_OPTION...]
metrics() { curl --silent --max-time 10 --noproxy '*' "$@" "${admin:-$(await_text server.log 'http://[0-9.:]*')}/metrics"; }

Rule37_AStoreThatLostItsLogIsRefusedUntilThatIsAccepted() {
  make_world 101
  start_server "${stock[@]}" --store world.db --world world.json
  await_ticks 3
  end_server KILL
  mv world.db-wal kept
  expect 1 '*world.db has lost data: *-wal file is missing*mayfly store accept-loss*' "${stock[@]}" "$anywhere" --store world.db
  expect 1 '*has lost data*' mayfly store export world.db
  expect 0 '*It goes on with 0 entities' mayfly store accept-loss world.db
  start_server "${stock[@]}" --store world.db
  echo '{"op": "create", "components": {}}' | mayfly console "$url" --attribute worker --kind EntityAdded >told
  jq --exit-status '.entity | tonumber > 101' told
}

Rule39_ARestartKeepsTheCaptureOfTheCrash() {
  start_server "${stock[@]}" --capture match.mayfly
  await_ticks 60
  expect 1 '*cannot write match.mayfly: another capture is being written to it' "${stock[@]}" "$anywhere" --capture match.mayfly
  expect 1 '*another capture is being written to it' mayfly cut match.mayfly -o match.mayfly
  end_server KILL
  cp match.mayfly crash
  start_server "${stock[@]}" --capture match.mayfly
  await_ticks 2
  end_server TERM
  cmp crash match-????????T??????.???Z.mayfly
  expect 0 '{*"whole": true*' mayfly info match.mayfly --json
}

Rule39_FilesThatHoldAWorldArePrivate() {
  make_world 3
  mkdir files
  start_server "${stock[@]}" --world world.json --store files/world.db --capture files/match.mayfly \
    --flight-recorder 5 --flight-folder files
  await_ticks 40
  kill -USR1 "$server"
  await_text server.log 'saving the recent past'
  mayfly store backup files/world.db files/backup.db
  mayfly store import files/imported.db world.json --schema "$root/tests/support/game.proto"
  mayfly cut files/match.mayfly -o files/part.mayfly
  expect 0 10 bash -c 'ls files | wc -l'
  expect 0 '' find files -mindepth 1 ! -perm 600
}

Rule39_AKilledBackupLeavesNothingForLong() {
  make_world 200000
  mayfly store import world.db world.json --schema "$root/tests/support/game.proto"
  for signal in TERM KILL; do
    mayfly store backup world.db copy.db &
    until compgen -G 'copy.db.partial-*/draft' >/dev/null || [[ -e copy.db ]]; do :; done
    sleep 0.02
    kill -$signal $!
    if wait $!; then fail "The backup ended before SIG$signal."; fi
    [[ $signal == KILL ]] || expect 0 '' find . -name 'copy.db*'
  done
  mkdir copy.db.partial-photos
  touch copy.db.partial-photos/mine
  mayfly store backup world.db copy.db
  expect 0 'copy.db copy.db.partial-photos' echo copy.db*
}

Rule39_NoDescriptorReachesAChildProcess() {
  start_server "${stock[@]}" --store world.db --capture match.mayfly --admin 127.0.0.1:0
  mayfly watch "$url" --name ann >/dev/null 2>&1 &
  local client=$!
  mayfly inspect "$url" --listen 127.0.0.1:0 >address 2>&1 &
  local inspector=$!
  await_text server.log 'ann joined'
  await_text address http
  for process in "$server" "$client" "$inspector"; do
    for link in /proc/"$process"/fd/*; do
      # Its standard streams, and whatever it has inherited itself.
      [[ ${link##*/} -gt 2 && ! $link -ef /proc/$$/fd/${link##*/} ]] || continue
      (($(awk '$1 == "flags:" { print $2 }' "${link/fd/fdinfo}") & 02000000)) || fail "$(readlink "$link") is inherited."
    done
  done
}

AStoppedCaptureShowsInTheMetrics() {
  start_server "${stock[@]}" --capture match.mayfly --admin 127.0.0.1:0
  await_ticks 2
  expect 0 '*mayfly_capturing{to="file"} 1*' metrics
  prlimit --pid "$server" --fsize=2000:
  await_text server.log 'the capture has stopped'
  await_ticks 2
  expect 0 '*mayfly_capturing{to="file"} 0*' metrics
  expect 0 '*mayfly_capture_failures_total 1*' metrics
  [[ $(metrics --range 0-9999999 | tail --lines=1) == mayfly_* ]] || fail "A range gave more than the metrics."
}

# Usage: stall_log. Starts a server whose log nobody reads, and makes it log more than it can keep.
stall_log() {
  mkfifo log
  exec 3<>log
  "${stock[@]}" "$anywhere" --admin 127.0.0.1:0 --log-format json --tick-rate 1000 2>log 3<&- &
  server=$!
  admin=$(read -r line <&3 && grep -o 'http://[0-9.:]*' <<<"$line")
  url=$(read -r line <&3 && grep -o 'tcp://[0-9.:]*' <<<"$line")
  for _ in {1..80}; do
    mayfly bots "$url" --count 250 --join-rate 5000 --seconds 0.01 --payload "$(printf 'x%.0s' {1..200}){n}" >/dev/null
    if metrics | grep '^mayfly_log_dropped_lines_total [1-9]'; then return; fi
  done
  fail "No line was dropped."
}

ALogThatNobodyReadsStopsNeitherTicksNorSigterm() {
  stall_log
  await_ticks 10
  end_server TERM
}

ALogThatIsReadAgainSaysHowMuchWasDropped() {
  stall_log
  await_ticks 200
  cat log >caught-up 3<&- &
  local count
  count=$(await_text caught-up '[0-9]* lines were dropped here')
  await_ticks 2
  expect 0 "*mayfly_log_dropped_lines_total ${count%% *}"$'\n*' metrics
  end_server TERM
  exec 3<&-
  wait $!
  jq --exit-status --slurp 'last.message == "shutting down"' caught-up
}

WithNoDescriptorsLeftJoinsAreRefusedAndLogged() {
  start_server "${stock[@]}" --store world.db
  mayfly watch "$url" --name ann --kind Disconnected >told &
  await_text server.log 'ann joined'
  local free=0 cause='no file descriptors left'
  while [[ -L /proc/$server/fd/$free ]]; do ((++free)); done
  prlimit --pid "$server" --nofile="$free":
  # There is no handshake in which to say more.
  [[ $TRANSPORT == tcp ]] || cause=''
  for _ in 1 2 3; do expect 1 "*$cause*" timeout 5 mayfly watch "$url" --ticks 1; done
  await_text server.log 'did not get in: the server has no file descriptors left'
  prlimit --pid "$server" --nofile=1000:
  await_ticks 2
  [[ ! -s told ]] || fail "The client that was in was told: $(cat told)"
  end_server TERM
}

"$1"
