#!/usr/bin/env bash
# Usage: programs_test.sh CASE BIN_FOLDER. Rooms and clusters, with the programs as a user runs them.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=scripts/processes.sh
source "$here/../../scripts/processes.sh"
# shellcheck source=scripts/services.sh
source "$here/../../scripts/services.sh"
PATH=$2:$PATH
cd "$scratch"
echo '{"entities": [{"components": {"game.Health": {"current": 7}}}]}' >world.json
stock=(mayfly-server --schema "$here/../support/game.proto" --world world.json --dev)

# Usage: eventually PATTERN COMMAND...
eventually() {
  for _ in {1..200}; do
    # shellcheck disable=SC2053
    [[ $("${@:2}" 2>&1 || true) == $1 ]] && return
    sleep 0.1
  done
  fail "${*:2} never gave $1, but: $("${@:2}" 2>&1)"
}

# Usage: start_host NUMBER FLAG... Sets ${hosts[NUMBER]} and ${urls[NUMBER]}.
start_host() {
  "${stock[@]}" --listen "tcp://$address:1777$1" --cluster "$cluster" --store "$store" --lease 1 "${@:2}" 2>"host$1.log" &
  hosts[$1]=$!
  urls[$1]=$(await_text "host$1.log" 'tcp://.*')
}

TheToolsWorkInARoom() {
  local room='Zoë "and" {1} *'
  start_server "${stock[@]}" --rooms --admin 127.0.0.1:0
  expect 0 '' mayfly rooms list "$url"
  expect 0 '*"seats": 3*' mayfly rooms create "$url" --room "$room" --seats 3 --property mode=duel --property skill=5 --property build=1.10
  expect 0 '*"build": "1.10"*' mayfly rooms list "$url"
  expect 1 '*already*' mayfly rooms create "$url" --room "$room"
  code=$(mayfly rooms create "$url" --private | jq --raw-output .code)
  [[ $(mayfly rooms list "$url" --where skill=5 | jq --raw-output .name) == "$room" ]] || fail "the list is wrong"
  expect 1 '*this server hosts rooms*' mayfly watch "$url" --ticks 1
  expect 1 "*there is no room 'other'*" mayfly watch "$url" --room other --ticks 1
  expect 0 '*' mayfly console "$url" --room "$room" --attribute worker <<<'{"op": "create", "components": {"game.Health": {"current": 99}}}'
  expect 0 '*"current": 99*' mayfly watch "$url" --room "$room" --ticks 2
  [[ $(mayfly watch "$url" --room-code "$code" --ticks 2) != *99* ]] || fail "one room saw another"

  mayfly bots "$url" --room "$room" --count 3 >bots.out &
  eventually '*"taken": 3*' mayfly rooms list "$url"
  expect 1 '*the room is full*' mayfly watch "$url" --room "$room" --payload late --ticks 1
  mayfly inspect "$url" --room "$room" --listen 127.0.0.1:0 &>inspect.log &
  await_text inspect.log 'http://' >/dev/null

  local metrics
  metrics=$(await_text server.log 'http://.*')/metrics
  eventually '*mayfly_seats_taken{room_type="default"} 3*' curl --silent --noproxy '*' "$metrics"
  curl --silent --noproxy '*' "$metrics" >scraped
  expect 0 '' promtool check metrics <scraped
  grep -q 'mayfly_rooms{room_type="default"} 2' scraped || fail "rooms are not counted: $(cat scraped)"
  grep -q 'mayfly_clients{room_type="default",state="player"} 3' scraped || fail "players are not counted: $(cat scraped)"
  kill "$server"
  wait "$server"
}

ADeadHostsRoomsLeaveTheListAndTheirNamesAreFree() {
  expect 1 '*needs --store postgresql*' "${stock[@]}" --cluster "$cluster" --listen tcp://127.0.0.1:0
  start_postgres
  start_nats
  start_host 1
  for signal in KILL STOP; do
    start_host 2
    # The first host gets more load, so that the next room goes to the second.
    mayfly rooms create "${urls[1]}" --room "first $signal" >/dev/null
    mayfly rooms create "${urls[2]}" --room $signal >/dev/null
    await_text host2.log "the room $signal .* has started" >/dev/null
    eventually "*\"$signal\"*" mayfly rooms list "${urls[1]}"
    kill -$signal "${hosts[2]}"
    for _ in {1..100}; do mayfly rooms list "${urls[1]}" | grep -q "\"$signal\"" || break; sleep 0.1; done
    expect 1 '*there is no room*' mayfly watch "${urls[1]}" --room $signal --ticks 1
    expect 0 '*' mayfly rooms create "${urls[1]}" --room $signal
    [[ $signal == STOP ]] || for name in a b; do mayfly rooms create "${urls[1]}" --room $name >/dev/null; done
  done
  kill -CONT "${hosts[2]}"
  await_text host2.log 'the room STOP has ended'
}

WhileAServiceIsDownMatchesGoOnAndJoinsAreToldWhy() {
  start_postgres
  start_nats
  start_host 1 --admin 127.0.0.1:0 --stall-limit 1.5
  mayfly watch "${urls[1]}" --room-type default --kind Disconnected >told &
  await_text host1.log ' joined' >/dev/null
  stop KILL "$nats"
  eventually '*lost touch with the rest of its cluster*' mayfly watch "${urls[1]}" --room-type default --ticks 1
  start_nats
  eventually '*Connected*' mayfly watch "${urls[1]}" --room-type default --ticks 1
  # A broker that is silent, and not gone, must not hold up the rooms' ticks either.
  room=$(mayfly rooms list "${urls[1]}" | jq --raw-output .name)
  kill -STOP "$nats"
  for _ in {1..35}; do
    expect 0 ok curl --silent --noproxy '*' "$(await_text host1.log 'http://.*')/healthz"
    sleep 0.2
  done
  expect 1 '*lost touch*' mayfly rooms list "${urls[1]}"
  kill -CONT "$nats"
  eventually "*$room*" mayfly rooms list "${urls[1]}"
  stop QUIT "$postgres"
  eventually '*cannot reach its store*' mayfly watch "${urls[1]}" --room-type default --ticks 1
  sleep 2
  start_postgres
  eventually '*Connected*' mayfly watch "${urls[1]}" --room-type default --ticks 1
  [[ ! -s told ]] || fail "The client that was in was told: $(cat told)"
}

BothLinksTakeTlsAndPasswordsThatAreInNoLog() {
  for name in services other; do mayfly cert "$address" --cert-file $name.pem --key-file $name.key &>/dev/null; done
  printf 'se cr@t/1\n' >password
  printf 'wr0ng-one\n' >wrong
  ((EUID != 0)) || chown 65534 services.key
  POSTGRES_PASSWORD_FILE=$scratch/password start_postgres -h "$address" -p 15432 -l \
    -c ssl_cert_file="$scratch/services.pem" -c ssl_key_file="$scratch/services.key"
  start_nats --tls --tlscert services.pem --tlskey services.key --user game --pass "$(<password)"
  local base="postgresql://mayfly@$address:15432/postgres?sslmode=verify-full&sslrootcert="
  cluster=tls://game@$address:14222 store=${base}services.pem
  local host=("${stock[@]}" --listen tcp://127.0.0.1:0 --log-level debug --cluster "$cluster")
  export RIGHT
  RIGHT=$(<password)
  # shellcheck disable=SC2317
  try() { "$@" 2>&1 | tee --append all.log; }
  expect 1 '*password authentication failed*' try "${host[@]}" --store "$store" --store-password-file wrong
  expect 1 '*certificate verify failed*' try "${host[@]}" --store "${base}other.pem" --store-password-file password
  host+=(--store "$store" --store-password-variable RIGHT)
  expect 1 '*cannot join the cluster*' try "${host[@]}" --cluster-trust services.pem --cluster-password-file wrong
  expect 1 '*cannot join the cluster*' try "${host[@]}" --cluster-trust other.pem --cluster-password-file password
  expect 2 '*must not hold a password*' try "${stock[@]}" --store "postgresql://mayfly:wr0ng-one@$address/postgres"
  expect 2 '*password*' try "${stock[@]}" --cluster "nats://game:wr0ng-one@$address:14222"
  expect 0 '*cluster_password_file*' try "${host[@]}" --cluster-password-file password --print-config

  start_host 1 --store-password-variable RIGHT --cluster-password-file password --cluster-trust services.pem --log-level debug
  expect 0 '*Connected*' mayfly watch "${urls[1]}" --room-type default --ticks 1
  expect 0 '*"entities"*' mayfly store export "$store" --store-password-file password
  ! grep -F -f password -f wrong all.log host1.log || fail "a password was written down"
}

AWorkerWaitsForItsServerAndComesBackAfterACrash() {
  local listen=tcp://$address:17771
  expect 1 '*Connection refused*' arena-worker "$listen" --retry-for 0.2
  arena-worker "$listen" --name helper 2>worker.log &
  local worker=$!
  await_text worker.log 'trying again' >/dev/null
  for run in 1 2; do
    arena-server --dev --listen "$listen" >/dev/null 2>$run.log &
    await_text $run.log 'helper joined' >/dev/null
    stop KILL $!
  done
  kill "$worker"
  timeout 40 tail --pid="$worker" --sleep-interval=0.1 --follow /dev/null
}

"$1"
