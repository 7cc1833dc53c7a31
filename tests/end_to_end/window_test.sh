#!/usr/bin/env bash
# Usage: window_test.sh CASE BIN_FOLDER. Runs the arena's window, offscreen or on an X server of its own.
set -euo pipefail
# shellcheck source=scripts/processes.sh
source "$(dirname "$0")/../../scripts/processes.sh"
PATH=$2:$PATH
cd "$scratch"

# Usage: count_pixels FILE RRGGBB
count_pixels() {
  od --skip-bytes=54 --format=x1 --width=3 --address-radix=n --output-duplicates "$1" | grep -c "^ ${2:4:2} ${2:2:2} ${2:0:2}" || true
}

AScreenshotShowsTheGameAndACapture() {
  export SDL_VIDEODRIVER=offscreen
  start_server arena-server --capture server.mayfly --drain-time 0
  arena-client "$url" --screenshot plain.bmp
  arena-client "$url" --screenshot debug.bmp --debug
  expect 1 '*cannot write absent/shot.bmp*' arena-client "$url" --screenshot absent/shot.bmp
  expect 1 '*a name is*' arena-client "$url" --screenshot never.bmp --name 'Not A Name'
  expect 1 '*there is no display*' env -u SDL_VIDEODRIVER -u DISPLAY -u WAYLAND_DISPLAY -u XDG_RUNTIME_DIR arena-client "$url" --window
  expect 2 '*--at: needs a replay*' arena-client "$url" --window --at 1
  expect 2 '*--screenshot: needs the name*' arena-client "$url" --screenshot ''
  kill "$server"
  wait "$server"
  arena-client replay://server.mayfly --screenshot replay.bmp --at 0.5

  local player=29b6f6 wall=546e7a collider=4fc3f7
  (($(count_pixels plain.bmp $player) > 500)) || fail "The player was not drawn."
  (($(count_pixels plain.bmp $collider) == 0 && $(count_pixels debug.bmp $collider) > 100)) || fail "--debug changed nothing."
  (($(count_pixels replay.bmp $wall) > 5000)) || fail "The replay has no walls."
}

KeysAndTheMousePlay() {
  Xvfb -displayfd 3 -nolisten tcp -screen 0 1280x720x24 3>display &
  local screen=$!
  DISPLAY=:$(await_text display '[0-9]*')
  export DISPLAY SDL_VIDEODRIVER=x11
  start_server arena-server --dev --npcs 0
  mayfly watch "$url" >seen &
  arena-client "$url" --window &
  local client=$!
  await_text seen arena.Health >/dev/null
  xdotool mousemove 640 100
  await_text seen '"arena.Weapon".*"radians": -1.5' >/dev/null
  for key in d a; do
    xdotool keydown $key sleep 0.3 keyup $key
  done
  await_text seen '"ReceivedUpdates", "type": "mayfly.Position".*"x"' >/dev/null
  xdotool click 1
  await_text seen arena.Tracer >/dev/null
  xdotool key Escape
  wait "$client"
  # So that it removes its socket.
  kill "$screen"
  wait "$screen"
}

"$1"
