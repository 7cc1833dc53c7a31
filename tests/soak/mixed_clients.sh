#!/usr/bin/env bash
# Usage: mixed_clients.sh BUILD_FOLDER BIN_FOLDER SECONDS. C++, C# and TypeScript players play one match of the arena
# over every transport, on links that break, while others join and are killed. All must end with the server's state,
# and from five minutes on none may grow in memory or descriptors. The C++ programs are those of BIN_FOLDER.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
# This makes a certificate.
TRANSPORT=tls
# shellcheck source=scripts/processes.sh
source "$root/scripts/processes.sh"
build=$1 bin=$2 seconds=$3
export NODE_EXTRA_CA_CERTS=$SSL_CERT_FILE
schemes=(tcp tls quic ws wss)
declare -A urls=() processes=()

listen=$(printf '%s://127.0.0.1:0,' "${schemes[@]}")
"$bin/arena-server" "${credentials[@]}" --listen "${listen%,}" --players 12 --seconds "$seconds" --send-threads 2 \
  --link-cut-every $((seconds < 30 ? seconds : 30)) --link-datagram-loss 0.02 --link-seed "${MAYFLY_SEED:-1}" --resume-grace 10 --flight-recorder 10 \
  >"$scratch/server.out" 2>"$scratch/server.log" &
processes[server]=$!
for scheme in "${schemes[@]}"; do urls[$scheme]=$(await_text "$scratch/server.log" "\b$scheme://[0-9.:]*" | head -1); done

# Usage: play LANGUAGE SCHEME COMMAND... The command is given the player's name.
play() {
  "${@:3}" "$1-$2" >"$scratch/$1-$2.out" 2>"$scratch/$1-$2.log" &
  processes[$1-$2]=$!
}
for scheme in "${schemes[@]}"; do
  url=${urls[$scheme]}
  play cpp "$scheme" "$bin/arena-client" "$url" --name
  play csharp "$scheme" mono "$build/lib/ArenaPlayer.exe" "$url"
  [[ $scheme != ws* ]] || play typescript "$scheme" node "$root/tests/client/web/dist/examples/typescript/player.js" "$url"
done

is_over() { grep -q '^state ' "$scratch/server.out"; }

sample() {
  local name descriptors
  for name in "${!processes[@]}"; do
    descriptors=(/proc/"${processes[$name]}"/fd/*)
    awk -v start="$name $SECONDS ${#descriptors[@]}" '$1 == "VmRSS:" { print start, $2; found = 1 } END { exit !found }' \
      "/proc/${processes[$name]}/status" 2>/dev/null || is_over ||
      fail "$name has ended early: $(tail "$scratch/$name.log" "$scratch/server.log")"
  done
}

visits=0
signals=(KILL INT)
until is_over; do
  sample >>"$scratch/samples"
  status=0
  timeout --foreground --preserve-status --signal "${signals[visits % 2]}" 2 \
    "$bin/arena-client" "${urls[${schemes[visits % 5]}]}" --name "visitor-$((visits % 7))" &>"$scratch/visitor.log" || status=$?
  ((status == 0 || status == 128 + $(kill -l "${signals[visits % 2]}"))) || is_over || fail "A visitor gave status $status: $(cat "$scratch/visitor.log")"
  visits=$((visits + 1))
done

for name in "${!processes[@]}"; do
  wait "${processes[$name]}" || fail "$name has failed: $(tail "$scratch/$name.log" "$scratch/server.log")"
done
state=$(grep '^state ' "$scratch/server.out")
for name in "${!processes[@]}"; do
  grep -qx "$state" "$scratch/$name.out" || fail "$name does not hold the server's $state."
done
joins=$(grep -c 'visitor-. joined' "$scratch/server.log") || fail "No visitor has joined."
resumes=$(grep -c ' is back, ' "$scratch/server.log") || fail "No player has resumed."
echo "All $((${#processes[@]} - 1)) players hold the server's $state, after $resumes resumes. Of $visits visitors, $joins joined."
((seconds < 300)) || jq --raw-input --raw-output --null-input --from-file "$root/tests/soak/growth.jq" "$scratch/samples"
