// Client-side reactive churn on EnTT. Prints one JSON line.
//   g++ -std=c++20 -O2 -DNDEBUG -I<entt>/include entt_churn.cpp -o entt_churn
// Each frame, 10,000 updates land on entities drawn at random (with replacement)
// from 100,000: write the component, append to the entity's per-frame update
// list, iterate (list, component), clear every list. Times are thread CPU time.
#include <entt/entity/registry.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <new>
#include <random>
#include <span>
#include <vector>

namespace {
constexpr std::size_t kEntities = 100'000, kUpdates = 10'000, kWarmup = 20, kFrames = 300;
std::size_t allocations = 0;

struct Position {
  float x, y, z;
};
struct Update {
  std::uint32_t index;
  Position value;
};
struct Result {
  double ns_per_update, allocations_per_frame, checksum;
};

// The list owns its memory.
struct VectorList {
  std::vector<Position> items;
  void append(const Position& value, std::vector<Position>&) { items.push_back(value); }
};

// The list is a view into a frame arena; a repeat update moves it to the arena's end.
struct SpanList {
  std::span<const Position> items;
  void append(const Position& value, std::vector<Position>& arena) {
    if (arena.size() + items.size() >= arena.capacity()) std::abort();  // Must never move.
    const Position* first = arena.data() + arena.size();
    for (const Position& old : items) arena.push_back(old);
    arena.push_back(value);
    items = {first, items.size() + 1};
  }
};
static_assert(std::is_trivially_copyable_v<SpanList>);

double cpu_ns() {
  timespec t{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
  return static_cast<double>(t.tv_sec) * 1e9 + static_cast<double>(t.tv_nsec);
}

template <class List>
Result run() {
  entt::registry registry;
  std::vector<entt::entity> entities(kEntities);
  registry.create(entities.begin(), entities.end());
  registry.insert<Position>(entities.begin(), entities.end());
  auto& positions = registry.storage<Position>();  // Looked up once, not per update.
  auto& lists = registry.storage<List>();

  std::vector<Position> arena;
  arena.reserve(4 * kUpdates);
  std::vector<Update> updates(kUpdates);
  std::vector<double> times;
  std::mt19937 random(1);
  std::size_t counted = 0;
  double checksum = 0;

  for (std::size_t frame = 0; frame < kWarmup + kFrames; ++frame) {
    for (Update& u : updates) {
      const auto index = static_cast<std::uint32_t>(random() % kEntities);
      u = {index, {static_cast<float>(random() % 100), 1, 2}};
    }
    const std::size_t before = allocations;
    const double start = cpu_ns();

    for (const Update& u : updates) {
      const entt::entity e = entities[u.index];
      positions.get(e) = u.value;
      (lists.contains(e) ? lists.get(e) : lists.emplace(e)).append(u.value, arena);
    }
    double sum = 0;
    registry.view<const List, const Position>().each([&](const List& list, const Position& p) {
      for (const Position& item : list.items) sum += item.x + p.x;
    });
    registry.clear<List>();
    arena.clear();

    const double elapsed = cpu_ns() - start;
    if (frame < kWarmup) continue;
    counted += allocations - before;
    checksum += sum;
    times.push_back(elapsed / kUpdates);
  }
  std::ranges::sort(times);
  return {times[kFrames / 2], static_cast<double>(counted) / kFrames, checksum};
}
}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  if (void* p = std::malloc(size ? size : 1)) return p;
  throw std::bad_alloc();
}
void operator delete(void* p) noexcept { std::free(p); }
void operator delete(void* p, std::size_t) noexcept { std::free(p); }

int main() {
  const Result vector = run<VectorList>(), span = run<SpanList>();
  std::printf(
      "{\"entt\":\"%s\",\"entities\":%zu,\"updates_per_frame\":%zu,\"frames\":%zu,"
      "\"vector_ns_per_update\":%.1f,\"vector_allocs_per_frame\":%.1f,"
      "\"span_ns_per_update\":%.1f,\"span_allocs_per_frame\":%.1f,\"checksum\":%.0f}\n",
      ENTT_VERSION, kEntities, kUpdates, kFrames, vector.ns_per_update, vector.allocations_per_frame,
      span.ns_per_update, span.allocations_per_frame, span.checksum);
  return vector.checksum == span.checksum ? 0 : 1;
}
