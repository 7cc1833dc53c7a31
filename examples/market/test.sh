#!/bin/sh
# Usage: test.sh SERVER WORKER CLIENT MAYFLY. Trades on a free port, kills the server, and checks that the trade is kept.
set -eu
server_program=$1 worker_program=$2 client_program=$3 mayfly=$4
folder=$(mktemp -d)
server='' worker=''
trap 'kill ${server:+"$server"} ${worker:+"$worker"}; wait; rm -r "$folder"' EXIT

# With so long a commit period, only a durable response can have saved a trade.
start_server() {
  : >"$folder/log"
  "$server_program" --dev --listen tcp://127.0.0.1:0 --store "$folder/market.db" --commit-period 600 2>>"$folder/log" &
  server=$!
  until url=$(grep -o 'tcp://.*' "$folder/log"); do
    kill -0 "$server"
    sleep 0.1
  done
}

trader() { "$client_program" --url "$url" --name "$@"; }

# Prints the lines of standard input that have this text, and fails if there are none.
expect() { grep -F "$1" || { echo "expected: $1" >&2 && false; }; }

start_server
offer=$(trader ann sell wool 3 5 | grep -o '[0-9]*$')
trader ann sell iron 2 7 | expect "posted offer"
trader ann buy "$offer" 2>&1 | expect "that offer is your own"
trader bob --capture "$folder/bob.mayfly" buy "$offer" | expect "bought offer $offer"
kill -KILL "$server"
wait "$server" || true

start_server
trader ann show | expect "ann has 115 coins, 8 iron, 7 wool"
trader bob show | expect "bob has 85 coins, 10 iron, 13 wool"
trader bob buy "$offer" 2>&1 | expect "there is no such offer"
offer=$(trader bob show | sed -n 's/^offer \(.*\): ann sells 2 iron at 7$/\1/p')

# The worker misses sales that are made before it has the index.
"$worker_program" "$url" --name pricing &
worker=$!
until grep -q "pricing joined" "$folder/log"; do
  kill -0 "$worker"
  sleep 0.1
done
trader bob buy "$offer" | expect "bought offer $offer"
until trader bob show | grep "iron trades at 7"; do kill -0 "$worker"; done

# Bob's capture holds all that he was sent: the sale, and no inventory but his own.
"$mayfly" info "$folder/bob.mayfly"
"$mayfly" replay "$folder/bob.mayfly" --type market.Sold | expect '"good": "wool"'
[ "$("$mayfly" state "$folder/bob.mayfly" | grep -c market.Inventory)" = 1 ]
