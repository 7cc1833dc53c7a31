#!/usr/bin/env bash
# Usage: package_test.sh Installed|Fetched SOURCE_FOLDER BUILD_FOLDER. Builds a copy of examples/minimal as a user would.
set -euo pipefail
# shellcheck source=scripts/processes.sh
source "$(dirname "$0")/../../scripts/processes.sh"

if [[ $1 == Installed ]]; then
  # Moved, since an installed package must not remember where it was put.
  cmake --install "$3" --prefix "$scratch/staged" >/dev/null
  mv "$scratch/staged" "$scratch/mayfly"
  where=-DCMAKE_PREFIX_PATH=$scratch/mayfly
else
  git init --quiet --initial-branch=main "$scratch/mayfly"
  cp -r "$2"/{CMakeLists.txt,client,cmake,common,proto,server,tools} "$scratch/mayfly"
  git -C "$scratch/mayfly" add --all -- . ':!tools/bench/peers'
  git -C "$scratch/mayfly" -c user.name=test -c user.email=test@localhost commit --quiet --message=Mayfly
  where=-DMAYFLY_GIT_URL=file://$scratch/mayfly
fi

cp -r "$2/examples/minimal" "$scratch/game"
cmake -S "$scratch/game" -B "$scratch/build" -G Ninja "$where"
cmake --build "$scratch/build" --parallel 2 --target minimal-server minimal-client
ctest --test-dir "$scratch/build" --output-on-failure --no-tests=error
