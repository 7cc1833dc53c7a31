# shellcheck shell=bash
# Sourced by ./run.

# Usage: build_windows TARGET. Cross-builds into build-windows/. Wine stays up until the script ends.
build_windows() {
  for group in build sources windows; do scripts/install-packages $group; done
  scripts/build-dependencies windows

  # Otherwise Wine's services would start again for most programs, and hold their output open.
  export WINEPREFIX=$PWD/build-deps/wine
  mkdir -p "$WINEPREFIX"
  if LC_ALL=C.UTF-8 /usr/lib/wine/wineserver --persistent </dev/null &>/dev/null; then
    trap '/usr/lib/wine/wineserver --kill' EXIT
  fi
  scripts/wine wineboot </dev/null &>/dev/null

  [[ -f build-windows/build.ninja ]] || cmake --preset windows --log-level=WARNING
  cmake --build --preset windows --parallel "${JOBS:-$(nproc)}" --target "$1"
}
