#!/usr/bin/env bash
# Usage: programs_test.sh CASE BIN_FOLDER [SCHEME...]. WebSocket with the programs as a user runs them.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=scripts/processes.sh
source "$root/scripts/processes.sh"
bin=$2 schemes=("${@:3}")
cd "$scratch"

"$bin/mayfly" cert &>/dev/null

# Usage: expect_servers_state FILE...
expect_servers_state() {
  [[ $(cat "$@" | grep -cx "$(grep '^state ' server.out)") == "$#" ]] || fail "the states differ: $(cat server.out "$@")"
}

OneMatchHasClientsOnEveryTransport() {
  local urls outputs=()
  urls=$(printf '%s://127.0.0.1:0,' "${schemes[@]}")
  "$bin/arena-server" --listen "${urls%,}" --cert-file cert.pem --key-file key.pem --players ${#schemes[@]} --seconds 2 \
    >server.out 2>server.log &
  IFS=, read -ra urls < <(await_text server.log "${schemes[0]}://.*")
  for url in "${urls[@]}"; do
    outputs+=("${url%%:*}.out")
    "$bin/arena-client" "$url" --name "${url%%:*}" --trust cert.pem >"${outputs[-1]}" &
  done
  wait
  expect_servers_state "${outputs[@]}"
}

AWrongSchemeIsNamed() {
  scheme=ws start_server "$bin/arena-server"
  expect 1 '*perhaps HTTP, as ws://*' "$bin/mayfly" watch "tcp${url#ws}"
  expect 1 '*does not speak TLS*' "$bin/mayfly" watch "wss${url#ws}"
  expect 0 '*speaks only WebSocket*' curl --silent --noproxy '*' "http${url#ws}"
  scheme=wss start_server "$bin/arena-server" --cert-file cert.pem --key-file key.pem
  expect 1 '*speaks TLS, and this one ws://*' "$bin/mayfly" watch "ws${url#wss}"
  scheme=tcp start_server "$bin/arena-server"
  expect 1 '*speaks tcp:// or tls://*' "$bin/mayfly" watch "ws${url#tcp}"
}

ADevServerStaysPrivate() {
  local dev=("$bin/arena-server" --dev --listen ws://127.0.0.1:0)
  expect 2 '*not \**' "${dev[@]}" --allow-origin '*'
  expect 2 '*takes no --trusted-proxy*' "${dev[@]}" --trusted-proxy 127.0.0.1 --allow-insecure
  echo 'allow_origin = ["https://a.example", "https://b.example"]' >server.toml
  scheme=ws start_server "$bin/arena-server" --dev --config server.toml
  for pair in "https://b.example 101" "http://localhost:5173 101" "https://c.example 403"; do
    local status
    status=$(curl --silent --noproxy '*' --max-time 0.5 --output /dev/null --write-out '%{http_code}' "http${url#ws}" \
      --header "Origin: ${pair% *}" --header 'Connection: Upgrade' --header 'Upgrade: websocket' \
      --header 'Sec-WebSocket-Version: 13' --header 'Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==' || true)
    [[ $status == "${pair#* }" ]] || fail "${pair% *} got $status"
  done
}

# It runs the manual's configuration. Clients come from 127.0.0.2, and nginx from 127.0.0.1.
AMatchBehindNginxSurvivesCutsAndKnowsItsClients() {
  local port
  port=$(python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])')
  openssl rand -hex 32 >secret
  scheme=ws start_server "$bin/arena-server" --trusted-proxy 127.0.0.1 --token-key-file secret --audience arena \
    --players 2 --seconds 4 --resume-grace 8 --log-level debug
  {
    echo "pid $PWD/nginx.pid; daemon off; master_process off; events {} http { access_log off;"
    printf "%s_temp_path $PWD;\n" client_body proxy fastcgi uwsgi scgi
    sed "s|listen 443|listen 127.0.0.1:$port|; s|/etc/arena/|$PWD/|; s|127.0.0.1:7777|${url#ws://}|" "$root/deploy/nginx.conf"
    echo "}"
  } >nginx.conf
  PATH=$PATH:/usr/sbin nginx -e stderr -c "$PWD/nginx.conf" &
  await_text nginx.pid . >/dev/null

  curl --silent --noproxy '*' --max-time 0.5 --cacert cert.pem --http1.1 --interface 127.0.0.2 "https://127.0.0.1:$port/play" \
    --header 'Connection: Upgrade' --header 'Upgrade: websocket' --header 'X-Forwarded-For: 203.0.113.9' \
    --header 'Sec-WebSocket-Version: 13' --header 'Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==' --output /dev/null &
  local clients=()
  for name in ann bob; do
    TOKEN=$("$bin/mayfly" token $name --token-key-file secret --audience arena) \
      "$bin/arena-client" "wss://127.0.0.1:$port/play" --trust cert.pem --token-variable TOKEN \
      --link-delay-ms 30 --link-cut-every 2 >$name.out &
    clients+=($!)
  done
  wait "${clients[@]}" "$server"
  expect_servers_state ann.out bob.out
  grep -q 'is back' server.log || fail "nobody resumed"
  grep -q 'ws://127.0.0.2:0 did not get in' server.log || fail "the client's address is not in: $(cat server.log)"
}

"$1"
