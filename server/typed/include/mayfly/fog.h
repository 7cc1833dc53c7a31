#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "mayfly/reactive/terms.h"
#include "mayfly/server.h"

namespace mayfly {

/// Whether a client may see an entity now. It must not change the world.
using SightTest = std::function<bool(const World& world, Entity connection, Entity entity)>;

namespace detail {

/// Applies `can_see` in every tick to the listed entities, and to the removed ones that pass, until the result is
/// destroyed.
std::shared_ptr<void> start_fog(Server& server, const System& system, SightTest can_see,
                                std::function<void(std::vector<Entity>&)> list_entities,
                                std::function<bool(Entity)> passes);

}  // namespace detail

/// A server system that hides entities from single clients by the game's own test, such as line of sight. `Filters`,
/// such as `With<Player>`, select the entities. The test runs for each of them and each client that is not a worker, in
/// every tick, just before the tick is sent. A client still sees what it has authority over.
template <class... Filters>
class FogSystem final : public System {
 public:
  FogSystem(Server& server, SightTest can_see) : server_(server), can_see_(std::move(can_see)) {}

  void initialize(World& world) override {
    fog_ = detail::start_fog(
        server_, *this, can_see_,
        [&world](std::vector<Entity>& entities) {
          for (auto [entity] : world.query<Filters...>()) entities.push_back(entity);
        },
        std::bind_front(detail::meets_terms<Filters...>, std::cref(world)));
  }

 private:
  [[nodiscard]] bool needs_server() const override { return true; }

  Server& server_;
  SightTest can_see_;
  std::shared_ptr<void> fog_;
};

}  // namespace mayfly
