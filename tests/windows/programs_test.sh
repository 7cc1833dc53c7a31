#!/usr/bin/env bash
# Usage: programs_test.sh CASE WINDOWS_BIN LINUX_BIN. Runs the Windows programs under Wine.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
source "$root/scripts/processes.sh"
windows=$2 linux=$3
wine=$root/scripts/wine
folder='游戏 🎮'
mkdir "$scratch/$folder"
cd "$scratch"

TheClientPlaysTheArenaOverTlsAgainstLinux() {
  "$wine" "$windows/mayfly.exe" cert --cert-file "$folder/cert.pem" --key-file "$folder/key.pem" >/dev/null 2>&1
  scheme=tls start_server timeout 60 "$linux/arena-server" --players 3 --seconds 5 \
    --cert-file "$folder/cert.pem" --key-file "$folder/key.pem"
  local players=() name process state
  for name in ant bee; do
    timeout 60 "$linux/arena-client" "$url" --trust "$folder/cert.pem" --name $name >$name.report &
    players+=($!)
  done
  "$wine" "$windows/arena-client.exe" "${url/127.0.0.1/localhost}" --trust "$folder/cert.pem" --name wasp \
    --capture "$folder/игра.mayfly" >wasp.report
  for process in "${players[@]}" "$server"; do wait "$process" || fail "A process failed: $(cat server.log)"; done

  state=$(grep '^state ' server.out)
  grep -qx "$state" wasp.report || fail "The Windows client does not hold the server's $state: $(cat wasp.report)"
  "$linux/arena-client" "replay://$folder/игра.mayfly" --speed 20 >replay.report
  grep -qx "$state" replay.report || fail "Its capture does not replay on Linux."
}

ACProgramPlaysTheArenaThroughTheDll() {
  # printf() adds carriage returns.
  "$root/tests/client/c/play_arena.sh" "$linux" bash -o pipefail -c '"$@" | tr -d "\r"' - "$wine" "$windows/arena-player.exe"
}

AServerKeepsItsStoreLockedAndSavesOnCtrlC() {
  local serve=("$wine" "$windows/mayfly-server.exe" --dev --schema "$root/tests/support/game.proto"
    --store "$folder/мир.db" --commit-period 3600)
  start_server "${serve[@]}" --admin 127.0.0.1:0
  curl --silent --fail --noproxy '*' "$(await_text server.log 'http://.*')/metrics" >metrics
  grep -q '^mayfly_' metrics || fail "There are no metrics."
  expect 1 '*another server is using it*' "${serve[@]}" --listen tcp://127.0.0.1:0
  expect 1 '*cannot listen on*' "${serve[@]:0:5}" --listen "$url"
  "$wine" "$windows/mayfly.exe" console "$url" --attribute worker >console.out \
    <<<'{"op": "create", "components": {"mayfly.Persistent": {}, "game.Bag": {"label": "satchel"}}}'

  # Wine makes Ctrl-C of it.
  kill -INT "$server"
  wait "$server" || fail "The server did not stop cleanly: $(cat server.log)"
  expect 0 '*satchel*' "$wine" "$windows/mayfly.exe" store export "$folder/мир.db"
}

TheToolsTakeNamesInAnyScript() {
  echo '{"entities": [{"components": {"mayfly.Persistent": {}, "game.Bag": {"label": "satchel"}}}]}' >"$folder/世界.json"
  cp "$root/tests/support/game.proto" "$folder/игра.proto"
  MAYFLY_CAPTURE=$folder/запись.mayfly start_server "$wine" "$windows/mayfly-server.exe" --dev --schema "$folder/игра.proto" \
    --world "$folder/世界.json" --store "$folder/мир.db"
  "$wine" "$windows/mayfly.exe" watch "$url" >watch.out &
  local watcher=$!
  await_text watch.out satchel >/dev/null
  kill -INT $watcher
  wait $watcher || fail "Ctrl-C did not end the watch cleanly."
  if grep -q $'\r' watch.out; then fail "The output has carriage returns."; fi
  expect 0 '*' "$wine" "$windows/mayfly.exe" store backup "$folder/мир.db" "$folder/копия.db"
  kill -INT "$server"
  wait "$server"
  expect 0 '*' "$wine" "$windows/mayfly.exe" cut "$folder/запись.mayfly" -o "$folder/часть.mayfly"
  expect 0 '*satchel*' "$wine" "$windows/mayfly.exe" state "$folder/часть.mayfly"
  expect 0 '*satchel*' "$wine" "$windows/mayfly.exe" store export "$folder/копия.db"
}

AGameBuildsAgainstTheInstalledPackage() {
  cmake --install "$windows/.." --prefix sdk >/dev/null
  cmake -S "$root/examples/minimal" -B minimal -G Ninja --toolchain "$root/cmake/mingw-w64.cmake" \
    -DCMAKE_PREFIX_PATH="$PWD/sdk;$root/build-deps/windows" >/dev/null
  cmake --build minimal --parallel 2
  start_server "$wine" minimal/minimal-server.exe
  expect 0 '*it has 20 left*it dies*' "$wine" minimal/minimal-client.exe "$url"
  kill -INT "$server"
  wait "$server"
}

"$1"
