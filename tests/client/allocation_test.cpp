#include <cstdlib>
#include <new>

#include "support/story.h"

namespace {

std::size_t allocation_count = 0;

void* counted(void* memory) {
  ++allocation_count;
  return memory != nullptr ? memory : throw std::bad_alloc();
}

}  // namespace

void* operator new(std::size_t size) { return counted(std::malloc(size)); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return operator new(size); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return counted(std::aligned_alloc(static_cast<std::size_t>(alignment), size));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }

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

}  // namespace
}  // namespace mayfly
