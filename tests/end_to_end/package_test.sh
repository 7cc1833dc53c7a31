#!/usr/bin/env bash
# Usage: package_test.sh Tarball|CSharp|Deb|Fetched SOURCE_FOLDER BUILD_FOLDER. Builds and runs the examples as a user would.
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

    examples=$scratch/mayfly/share/doc/mayfly/examples play=$source_folder/tests/client/c/play_arena.sh
    cmake -S "$examples/c" -B "$scratch/c" -G Ninja "$where"
    cmake --build "$scratch/c"
    "$play" "$build_folder/bin" "$scratch/c/arena-player"
    read -ra flags < <(PKG_CONFIG_PATH=$scratch/mayfly/lib/pkgconfig pkg-config --cflags --libs mayfly_c)
    cc -std=c99 "$examples/c/player.c" "${flags[@]}" -lm -o "$scratch/player"

    cmake -S "$source_folder/tests/end_to_end/parts" -B "$scratch/parts" -G Ninja "$where"
    cmake --build "$scratch/parts"
    SDL_VIDEODRIVER=offscreen expect 0 '*The ball rests at 1.' "$scratch/parts/falling_ball"

    mkdir "$scratch/typo"
    printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' 'project(Typo CXX)' \
      'find_package(Mayfly REQUIRED COMPONENTS client hosted)' >"$scratch/typo/CMakeLists.txt"
    expect 1 "*no component 'hosted'*hosting*" cmake -S "$scratch/typo" -B "$scratch/typo/build" -G Ninja "$where"
    ;;
  CSharp)
    "$source_folder/scripts/package-csharp" "$build_folder" "$scratch/packed" "$build_folder/lib/libmayfly_c.so"
    cd "$scratch"
    cmake -E tar xf packed/*.nupkg
    cp lib/netstandard2.1/Mayfly.dll runtimes/linux-x64/native/libmayfly_c.so .
    tar --extract --file packed/*.tgz
    jq --exit-status '.version | test("^[0-9.]+$")' package/package.json
    while read -r asset; do
      [[ -s $asset.meta ]] || fail "$asset has no .meta, so Unity would ignore it."
    done < <(find package -mindepth 1 -name 'Samples~' -prune -o ! -name '*.meta' -print)
    [[ -z $(grep -rh '^guid:' package | sort | uniq --repeated) ]] || fail "Two assets have one id."
    # The Unity package's sample has the arena's generated code.
    mcs -reference:Mayfly.dll -out:Player.exe "$source_folder/examples/csharp/Player.cs" package/Samples~/Arena/{arena.mayfly,ArenaSchema}.cs
    "$source_folder/tests/client/c/play_arena.sh" "$build_folder/bin" mono Player.exe
    ;;
  Deb)
    pack DEB
    dpkg-deb --extract "$scratch"/packed/*.deb "$scratch/root"
    "$scratch/root/usr/bin/mayfly" new "$scratch/Monster-Hunt"
    try_example "$scratch/Monster-Hunt" "-DCMAKE_PREFIX_PATH=$scratch/root/usr"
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
