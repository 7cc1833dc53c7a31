#!/usr/bin/env bash
# Usage: programs_test.sh CASE BIN_FOLDER OTHER_GAME_CLIENT. Runs the arena's programs on real loopback sockets.
set -euo pipefail
# shellcheck source=scripts/processes.sh
source "$(dirname "$0")/../../scripts/processes.sh"
bin=$2
other_game_client=$3

# Usage: expect_refusal PATTERN COMMAND... It must exit with 1, having printed one line.
expect_refusal() {
  local pattern=$1 output status=0
  shift
  output=$("$@" 2>&1) || status=$?
  # shellcheck disable=SC2053
  [[ $status == 1 && $output != *$'\n'* && $output == $pattern ]] || fail "$* gave status $status and: $output"
}

start_bots() {
  "$bin/arena-client" "$url" --bots 2 --reconnect-for 1 >"$scratch/bots.out" &
  bots=$!
  await_text "$scratch/server.out" 'the match begins'
}

PortInUse() {
  start_server "$bin/arena-server"
  expect_refusal "cannot listen on $url: Address already in use" "$bin/arena-server" "${credentials[@]}" --listen "$url"
}

AbsentServer() {
  start_server "$bin/arena-server"
  kill "$server"
  wait "$server"
  expect_refusal "cannot connect to $url: Connection refused" "$bin/arena-client" "$url" --bots 3
}

AWorkerThatIsNotGrantedSaysSo() {
  start_server "$bin/arena-server"
  expect 1 "the server did not grant 'worker'*" "$bin/arena-worker" "$url" --payload ann
}

BadUrl() {
  expect 2 "bad URL 'tcp://abcdef*xcc': it needs a port*" "$bin/arena-client" $'tcp://abcdef\xcc'
  expect 2 "bad URL 'localhost:7777': it must start with a scheme*" "$bin/arena-client" localhost:7777
  expect 2 "--listen: bad URL 'tcp://127.0.0.1': it needs a port*" "$bin/arena-server" --listen tcp://127.0.0.1
}

MismatchedSchema() {
  start_server "$bin/arena-server"
  expect_refusal "cannot connect to $url: the schemas do not match: *Health*current*" "$other_game_client" "$url"
}

GarbageClosesOnlyItsConnection() {
  start_server "$bin/arena-server" --players 2 --seconds 2
  start_bots
  for garbage in 'GET / HTTP/1.1\r\n\r\n' 'MFLY\x02\x03\xff\xff\xff' 'MFLY\x02\xff\xff\xff\xff\x0f' 'MFLY\x99\x00'; do
    exec 3<>"/dev/tcp/127.0.0.1/${url##*:}"
    printf %b "$garbage" >&3
    timeout 5 cat <&3 >/dev/null || fail "the server kept the connection that sent $garbage"
    exec 3>&-
  done
  local status=0
  head --bytes=200M /dev/zero 2>/dev/null >"/dev/tcp/127.0.0.1/${url##*:}" || status=$?
  ((status != 0)) || fail "the server went on reading a flood"
  wait "$bots"
  wait "$server"
  [[ $(grep -cx "$(grep '^state ' "$scratch/server.out")" "$scratch/bots.out") == 2 ]] || fail "the bots' state differs"
}

SignalsShutDownCleanly() {
  for signal in INT TERM; do
    start_server "$bin/arena-server" --players 2
    start_bots
    kill -s $signal "$bots"
    wait "$bots"
    await_text "$scratch/server.log" 'is gone: the client left'

    "$bin/arena-client" "$url" --name stayer >/dev/null &
    await_text "$scratch/server.log" 'stayer joined'
    kill -s $signal "$server"
    wait "$server"
    wait $!
  done
}

AKilledServerIsAnError() {
  start_server "$bin/arena-server" --players 2
  start_bots 2>"$scratch/bots.log"
  sleep 0.2
  kill -KILL "$server"
  ! wait "$bots" || fail "the bots exited with 0"
  await_text "$scratch/bots.log" "lost the connection to $url"
}

"$1"
