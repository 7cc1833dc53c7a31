#include <bench.mayfly.h>
#include <mayfly/testing.h>

#include <vector>

#include "figures.h"
#include "process.h"
#include "runs.h"

namespace bench {
namespace {

/// One family moves, and 2,500 parents rest in other cells of the spatial index. One client sees everything, and the
/// other has a query.
class Families {
 public:
  explicit Families(int children_each) {
    using mayfly::Position;
    mayfly::World& world = rig_.server().world();
    world.spawn(Position{}, mayfly::Parent{.entity = world.id_of(mover_), .offset = {.y = 1}});
    for (int index = 0; index < 2500; ++index) {
      const mayfly::EntityId parent = world.id_of(world.spawn(Position{.x = 0.08 * index}, mayfly::Rotation{}));
      for (int child = 0; child < children_each; ++child)
        world.spawn(Position{}, mayfly::Rotation{}, mayfly::Parent{parent, mayfly::make_vec3(0, child, 0)});
    }
    clients_ = {&rig_.join(), &rig_.join()};
    rig_.server().set_interest(rig_.connection_of(*clients_.back()), {{.constraint = {.sphere = mayfly::Sphere{100}}}});
    rig_.tick(50);
  }

  void run_server_frame() {
    rig_.server().begin_frame();
    rig_.server().world().write<mayfly::Position>(mover_).z = 70 + ++frames_ % 10;
    rig_.server().end_frame();
  }

  /// Returns the bytes that the clients received.
  std::uint64_t run_client_frames() {
    std::uint64_t bytes = 0;
    for (mayfly::Client* client : clients_) {
      const std::uint64_t before = client->traffic().bytes_received;
      mayfly::testing::Rig::frame(*client);
      bytes += client->traffic().bytes_received - before;
    }
    return bytes;
  }

  bool verify() {
    return std::ranges::all_of(clients_, [this](mayfly::Client* client) { return rig_.differences(*client).empty(); });
  }

 private:
  mayfly::testing::Rig rig_{schema()};
  mayfly::Entity mover_ = rig_.server().world().spawn(mayfly::Position{});
  std::vector<mayfly::Client*> clients_;
  int frames_ = 0;
};

}  // namespace

// Callgrind is told to count inside one of these, by name. They differ so that the linker cannot merge them.
[[gnu::noinline]] int counted_with_children(Families& game) {
  game.run_server_frame();
  return 0;
}
[[gnu::noinline]] int counted_without_children(Families& game) {
  game.run_server_frame();
  return 1;
}

bool run_children(int ticks) {
  std::array<Families, 2> games{Families(4), Families(0)};
  std::array<double, 2> milliseconds{};
  std::array<std::uint64_t, 2> bytes{};
  for (int tick = 0; tick < 2 * ticks; ++tick) {
    const auto started = std::chrono::steady_clock::now();
    const int index = tick % 2 == 0 ? counted_with_children(games[0]) : counted_without_children(games[1]);
    milliseconds.at(index) += in_milliseconds(std::chrono::steady_clock::now() - started);
    bytes.at(index) += games.at(index).run_client_frames();
  }

  Figures figures("children");
  figures.add("withUsPerTick", 1000 * milliseconds[0] / ticks, 2);
  figures.add("withoutUsPerTick", 1000 * milliseconds[1] / ticks, 2);
  figures.add("withBytesPerTick", static_cast<double>(bytes[0]) / ticks, 2);
  figures.add("withoutBytesPerTick", static_cast<double>(bytes[1]) / ticks, 2);
  return figures.print(games[0].verify() && games[1].verify());
}

}  // namespace bench
