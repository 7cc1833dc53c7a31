#include <mayfly/worker.h>

#include "arena.mayfly.h"
#include "npc_system.h"

int main(int argc, char** argv) {
  return mayfly::work(argc, argv, arena::schema(),
                      [](mayfly::Client& worker) { worker.scene().add_system<arena::NpcSystem>(); },
                      {.description = "Takes a share of the NPCs of an arena-server. On a signal it hands them back."});
}
