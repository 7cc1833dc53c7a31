#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "game.mayfly.h"
#include "mayfly/testing.h"
#include "support/log.h"
#include "support/misuse.h"
#include "world/replicator.h"

namespace mayfly {

using namespace std::chrono_literals;
using game::Bag;
using game::Damaged;
using game::Heal;
using game::Health;
using game::Ping;
using testing::Direction;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::Rig;

/// A copy of an entity's list in this frame.
template <class List>
std::vector<typename List::value_type> items(const World& world, Entity entity) {
  const List* list = world.find<List>(entity);
  if (list == nullptr) return {};
  return {list->begin(), list->end()};
}

/// Records every value of one reactive component that a peer's systems would see, on any entity.
template <class T>
class Tape {
  static auto item_of() {
    if constexpr (requires { typename T::value_type; }) {
      return typename T::value_type{};
    } else {
      return T{};
    }
  }

 public:
  using Item = decltype(item_of());

  explicit Tape(Peer& peer)
      : subscription_(peer.scene().on<UpdateFrame>([this, &peer](const UpdateFrame&) {
          for (const auto& [entity, value] : peer.world().query<T>()) {
            if constexpr (std::is_same_v<Item, T>) {
              seen.push_back(value);
            } else {
              seen.insert(seen.end(), value.begin(), value.end());
            }
          }
        })) {}

  std::vector<Item> seen;

 private:
  Subscription subscription_;
};

/// Has a peer answer each request for `C` with twice its value.
template <class C>
Subscription answer_with_double(Peer& peer) {
  return peer.scene().on<UpdateFrame>([&peer](const UpdateFrame&) {
    for (const auto& [entity, requests] : peer.world().query<CommandRequests<C>>()) {
      for (const auto& request : requests) request.respond({request.payload.value * 2});
    }
  });
}

template <class Responses>
std::vector<CommandStatus> statuses(const Responses& responses) {
  std::vector<CommandStatus> result;
  for (const auto& response : responses) result.push_back(response.status);
  return result;
}

/// A server and two clients, Ann and Bob.
class Story : public ::testing::Test {
 protected:
  explicit Story(ServerOptions options = {}) : rig(game::schema(), with_defaults(std::move(options))) { rig.tick(); }

  static void frame(Peer& peer, const std::function<void(World&)>& body = {}) { Rig::frame(peer, body); }

  /// A peer's handle for an entity that the server spawned, even in the frame that shows its removal.
  static Entity in(Peer& peer, EntityId id) {
    return detail::WorldAccess::replicator(peer.world()).projection().entity_with(id.value);
  }

  /// Spawns an entity, and ticks until the clients have it.
  template <class... Components>
  EntityId spawn(Components... components) {
    const EntityId id = world.id_of(world.spawn(components...));
    rig.tick(2);
    return id;
  }

  template <class... Components>
  void assign(EntityId id, Client& client) {
    world.assign_authority<Components...>(in(server, id), rig.connection_of(client));
  }

  /// Assigns authority, and waits until the client has it.
  template <class... Components>
  void give(EntityId id, Client& client) {
    assign<Components...>(id, client);
    ASSERT_TRUE(rig.run_until([&] { return (... && client.world().has_authority<Components>(in(client, id))); }));
    rig.tick();
  }

  template <class T>
  static T& write(Peer& peer, EntityId id) {
    return peer.world().write<T>(in(peer, id));
  }

  template <class T>
  static const T& read(Peer& peer, EntityId id) {
    return peer.world().get<T>(in(peer, id));
  }

  void expect_all_in_step() {
    EXPECT_THAT(rig.differences(ann), IsEmpty());
    EXPECT_THAT(rig.differences(bob), IsEmpty());
  }

  Log log;
  Rig rig;
  Server& server = rig.server();
  World& world = server.world();
  Client& ann = rig.join({.join_payload = "ann"});
  Client& bob = rig.join({.join_payload = "bob"});

 private:
  ServerOptions with_defaults(ServerOptions options) {
    options.logger = log.logger();
    if (options.authenticate) return options;
    options.authenticate = grant_what_is_asked;
    return options;
  }
};

}  // namespace mayfly
