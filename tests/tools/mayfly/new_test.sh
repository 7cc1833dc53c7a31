#!/usr/bin/env bash
# Usage: new_test.sh CASE BUILD_FOLDER. PackageDeb builds the C++ project, and `./run test-dotnet` the C# one on .NET.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../../..")
# shellcheck source=scripts/processes.sh
source "$root/scripts/processes.sh"
build=$2
PATH=$build/bin:$PATH
cd "$scratch"

case $1 in
  BadInputWritesNothing)
    for name in '' 9lives 'a game' 'x(y)' игра _x "$(printf 'a%.0s' {1..65})"; do
      expect 2 "a project's name is*" mayfly new "$name"
    done
    expect 2 '*clashes*' mayfly new Mayfly
    expect 2 '*cobol*' mayfly new game --language cobol
    expect 2 '--package is for*' mayfly new game --package x.tgz
    expect 2 '--package must be*.nupkg' mayfly new game --language CSharp --package x.tgz
    expect 1 'there is no x.tgz: make it with*' mayfly new game --language typescript --package x.tgz
    expect 1 'cannot write*: File too large' bash -c 'ulimit -f 1; mayfly new game'
    [[ -z $(ls -A) ]] || fail "A refusal left $(ls -A)."

    mkdir used empty
    echo mine >used/server.cpp
    expect 1 '*/used exists, and is not empty' mayfly new used
    expect 1 'cannot create*' mayfly new used/server.cpp/game
    [[ $(cat used/*) == mine ]] || fail "A refusal changed a folder."
    (cd empty && mayfly new .)
    grep -q 'add_executable(empty-server' empty/CMakeLists.txt
    ;;
  TypeScript)
    mayfly new Monster-Hunt/ --language typescript --package "$root"/tests/client/web/dist/*.tgz
    cd Monster-Hunt
    npm install --prefer-offline --ignore-scripts --no-audit --no-fund
    npm test
    npx vite build
    ;;
  CSharp)
    "$root/scripts/package-csharp" "$build" made "$build/lib/libmayfly_c.so"
    mayfly new hunt --language csharp --package made/*.nupkg
    cd hunt
    cmake -E tar xf packages/*.nupkg
    cp lib/netstandard2.1/Mayfly.dll runtimes/linux-x64/native/libmayfly_c.so .
    protoc -I . -I proto --mayfly_out=language=csharp:Schema game.proto mayfly/standard.proto
    mcs -warnaserror -reference:Mayfly.dll -main:Test -out:Test.exe {Client,Schema,Server,Test}/*.cs
    mono Test.exe
    ;;
esac
