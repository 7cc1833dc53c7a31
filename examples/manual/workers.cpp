#include <mayfly/worker.h>

#include "game.mayfly.h"

namespace game::workers_page {

struct MoveNpcs : mayfly::System {
  void update(mayfly::World& world, const mayfly::Frame& frame) override {
    for (auto [npc, position] : world.query<mayfly::Write<mayfly::Position>, mayfly::With<Npc>>())
      position.x += frame.dt.count();
  }
};

int main(int argc, char** argv) {
  return mayfly::work(argc, argv, game::schema(),
                      [](mayfly::Client& worker) { worker.scene().add_system<MoveNpcs>(); });
}

void spawn_npc(mayfly::World& world) {
  mayfly::Access access;
  mayfly::set_writers<Npc, mayfly::Position>(access, {.any_of = {"worker"}});
  world.spawn(Npc{}, mayfly::Position{}, access);
}

void request_npc(mayfly::World& world, const mayfly::Access& access) {
  world.request<mayfly::CreateEntity>({.entity = mayfly::make_template(Npc{}, mayfly::Position{}, access)});
}

}  // namespace game::workers_page
