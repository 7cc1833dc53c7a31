#!/usr/bin/env bash
# Usage: library_test.sh CASE BUILD_FOLDER
set -euo pipefail
root=$(dirname "$0")/../../..
# shellcheck source=scripts/processes.sh
source "$root/scripts/processes.sh"
build=$2 library=$2/lib/libmayfly_c.so include=$root/client/c/include

case $1 in
  OnlyTheApiIsExported)
    grep '^MAYFLY_API' "$include/mayfly/mayfly.h" | grep -o 'mayfly_\w*(' | tr -d '(' | sort >"$scratch/declared"
    nm --dynamic --defined-only --just-symbols "$library" | sort | diff "$scratch/declared" -
    ;;
  TheHeaderIsC99AndCpp)
    cat >"$scratch/use.c" <<'CODE'
#include <mayfly/mayfly.h>
mayfly_status use(mayfly_client client, mayfly_value* value);
mayfly_status use(mayfly_client client, mayfly_value* value) {
  mayfly_new_value(client, MAYFLY_EVENT(1001, 1), value);
  return mayfly_set_double(client, *value, MAYFLY_FIELD(2, 1), MAYFLY_NONE);
}
CODE
    strict=(-pedantic -Wall -Wextra -Wconversion -Werror -fsyntax-only -I "$include" "$scratch/use.c")
    cc -std=c99 -Wstrict-prototypes "${strict[@]}"
    c++ -std=c++11 -x c++ -Wold-style-cast "${strict[@]}"
    ;;
  ClientsLeaveNoThreadOrMemory)
    start_server "$build/bin/arena-server" --players 100
    # The allocator's cache for each thread counts as memory in use.
    GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1 "$build/tests/bin/c_lifetime_test" "$library" "$url"
    ;;
esac
