#!/usr/bin/env bash
# Usage: package_test.sh Tarball|Deb|Fetched SOURCE_FOLDER BUILD_FOLDER. Builds and runs the examples as a user would.
set -euo pipefail
# shellcheck source=scripts/processes.sh
source "$(dirname "$0")/../../scripts/processes.sh"
source_folder=$2 build_folder=$3

pack() { cpack --config "$build_folder/CPackConfig.cmake" -G "$1" -B "$scratch/packed"; }

# Usage: try_example FOLDER CMAKE_FLAG [TARGET...]
try_example() {
  local build=$scratch/build-${1##*/}
  cmake -S "$1" -B "$build" -G Ninja "$2"
  cmake --build "$build" --parallel 2 --target "${3:-all}" "${@:4}"
  ctest --test-dir "$build" --output-on-failure --no-tests=error
}

case $1 in
  Tarball)
    pack TGZ
    mkdir "$scratch/mayfly"
    tar --extract --file "$scratch"/packed/*.tar.gz --directory "$scratch/mayfly" --strip-components 1
    where=-DCMAKE_PREFIX_PATH=$scratch/mayfly
    /usr/bin/python3 -B "$source_folder/tests/manual_test.py" "$scratch/mayfly/share/doc/mayfly" "$build_folder/bin"
    try_example "$scratch/mayfly/share/doc/mayfly/examples/minimal" "$where"
    try_example "$scratch/mayfly/share/doc/mayfly/examples/market" "$where"

    cmake -S "$source_folder/tests/end_to_end/parts" -B "$scratch/parts" -G Ninja "$where"
    cmake --build "$scratch/parts"
    SDL_VIDEODRIVER=offscreen expect 0 '*The ball rests at 1.' "$scratch/parts/falling_ball"

    mkdir "$scratch/typo"
    printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' 'project(Typo CXX)' \
      'find_package(Mayfly REQUIRED COMPONENTS client hosted)' >"$scratch/typo/CMakeLists.txt"
    expect 1 "*no component 'hosted'*hosting*" cmake -S "$scratch/typo" -B "$scratch/typo/build" -G Ninja "$where"
    ;;
  Deb)
    pack DEB
    dpkg-deb --extract "$scratch"/packed/*.deb "$scratch/root"
    try_example "$scratch/root/usr/share/doc/mayfly/examples/minimal" "-DCMAKE_PREFIX_PATH=$scratch/root/usr"
    ;;
  Fetched)
    git init --quiet --initial-branch=main "$scratch/mayfly"
    cp -r "$source_folder"/{CMakeLists.txt,client,cmake,common,proto,server,tools} "$scratch/mayfly"
    git -C "$scratch/mayfly" add --all -- . ':!tools/bench/peers'
    git -C "$scratch/mayfly" -c user.name=test -c user.email=test@localhost commit --quiet --message=Mayfly
    cp -r "$source_folder/examples/minimal" "$scratch/minimal"
    try_example "$scratch/minimal" "-DMAYFLY_GIT_URL=file://$scratch/mayfly" minimal-server minimal-client
    ;;
esac
