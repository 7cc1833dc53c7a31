#!/usr/bin/env bash
# Usage: misuse_test.sh COMPILER [FLAG...]. Each mistake must fail to compile, with words that say what to do.
set -euo pipefail
# shellcheck source=scripts/processes.sh
source "$(dirname "$0")/../../scripts/processes.sh"
compiler=("$@" -std=c++20 -fsyntax-only -x c++ -)

compile() {
  "${compiler[@]}" <<<"#include <mayfly/common.h>
#include <game.mayfly.h>
using namespace mayfly;
struct Local {};
void play(World& world, Entity entity) { $1; }"
}

expect 0 '' compile 'world.spawn(game::Health{}, Local{}); world.emit(entity, game::Damaged{})'
expect 1 '*query ReceivedEvents<T>*' compile '(void)world.query<game::Damaged>()'
expect 1 '*send it with request()*' compile 'world.add<game::Heal>(entity)'
expect 1 '*give it option (mayfly.component)*' compile 'world.spawn(game::Amount{})'
expect 1 '*has_option_mayfly_component_in_a_proto_file*Local*' compile 'world.query<ReceivedUpdates<Local>>()'
expect 1 '*has_option_mayfly_event_in_a_proto_file*Health*' compile 'world.emit(entity, game::Health{})'
expect 1 '*is_an_rpc_with_option_mayfly_command*Amount*' compile 'world.request<game::Amount>({})'
expect 1 '*take a reference, or copy its items*' compile 'auto kept = world.get<ReceivedEvents<game::Damaged>>(entity)'
expect 1 '*reactive components are read-only*' compile 'world.write<EntityAdded>(entity)'
