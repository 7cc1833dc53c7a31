#include <malloc.h>

#include <cstdlib>
#include <deque>
#include <new>

#include "support/story.h"

namespace {

std::size_t allocation_count = 0;
std::size_t bytes_in_use = 0;

void* counted(void* memory) {
  ++allocation_count;
  bytes_in_use += malloc_usable_size(memory);
  return memory != nullptr ? memory : throw std::bad_alloc();
}

void release(void* memory) {
  bytes_in_use -= malloc_usable_size(memory);
  std::free(memory);
}

}  // namespace

void* operator new(std::size_t size) { return counted(std::malloc(size)); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return operator new(size); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return counted(std::aligned_alloc(static_cast<std::size_t>(alignment), size));
}
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { release(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { release(memory); }

namespace mayfly {
namespace {

using Allocation = Story;

TEST_F(Allocation, AWarmClientFrameOfScalarUpdatesAllocatesNothing) {
  constexpr int entity_count = 500;
  for (int entity = 0; entity < entity_count; ++entity) world.spawn(Position{}, Health{});
  int update_count = 0;
  const Subscription reader = ann.scene().on<UpdateFrame>([&](const UpdateFrame&) {
    for (const auto& [entity, updates] : ann.world().query<ReceivedUpdates<Position>>()) {
      update_count += updates.back().x.has_value();
    }
  });
  const auto allocations_in_frames = [&](int frames) {
    std::size_t total = 0;
    for (int frame = 0; frame < frames; ++frame) {
      for (auto [entity, position, health] : world.query<Write<Position>, Write<Health>>()) {
        position.x += 0.1 * ((entity.index + frame) % 5 + 1);
        health.current = frame % 10;
      }
      rig.advance(20ms);
      server.step();
      const std::size_t before = allocation_count;
      ann.step();
      total += allocation_count - before;
    }
    return total;
  };

  // Buffers grow to the largest tick, which is the one where health wraps.
  EXPECT_GT(allocations_in_frames(20), 0U);
  update_count = 0;
  EXPECT_EQ(allocations_in_frames(100), 0U);
  EXPECT_EQ(update_count, 100 * entity_count);
}

/// Keeps 30 entities alive, of which none lasts and each is somewhere new.
void churn(World& world, std::deque<Entity>& alive, int tick, const std::vector<Entity>& connections) {
  Access access;
  set_writers<Bag>(access, {.any_of = {"worker", "guild:" + std::to_string(tick)}});
  const Entity entity = alive.emplace_back(world.spawn(Position{.x = tick * 7.0}, Health{}, Bag{}, access));
  world.assign_authority<Health>(entity, connections[tick % connections.size()]);
  world.emit(entity, Damaged{});
  world.request<Heal>(alive.front(), {}, {.timeout = 100ms});
  for (auto [walker, position] : world.query<Write<Position>>()) position.z += 3;
  if (alive.size() <= 30) return;
  world.destroy(alive.front());
  alive.pop_front();
}

TEST(Memory, Rule31_StaysFlatWatchedOrNot) {
  for (const bool watched : {false, true}) {
    Rig rig(game::schema(), {.authenticate = grant_what_is_asked});
    World& world = rig.server().world();
    std::vector<Entity> connections{world.connection()};
    if (watched) {
      for (const char* payload : {"all", "near", "hand worker"})
        connections.push_back(rig.connection_of(rig.join({.join_payload = payload})));
      rig.server().set_budget(connections[2], 40);
    }
    std::deque<Entity> alive;
    int tick = 0;
    const auto play = [&](int ticks) {
      for (const int end = tick + ticks; tick < end; ++tick) {
        churn(world, alive, tick, connections);
        if (watched && tick % 10 == 0) {
          rig.server().set_interest(connections[2], {{.constraint = {.sphere = Sphere{100, {}, true}}, .max_rate = 5}},
                                    alive.back());
          Client& visitor = rig.join();
          rig.remove_client(visitor);
        }
        rig.tick();
      }
      return bytes_in_use;
    };
    const std::size_t warm = play(1000);
    EXPECT_LT(play(4000), warm + 8000) << "two bytes kept in each tick would show";
  }
}

}  // namespace
}  // namespace mayfly
