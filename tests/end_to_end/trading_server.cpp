// A game for the tests of hosting. Traders are loaded by their names, and trade coins with stalls that come and go. In
// each tick a ledger notes a digest of everything, so a mix of two ticks would show.

#include <filesystem>
#include <iostream>
#include <thread>

#include "end_to_end/market.h"
#include "mayfly/hosting.h"
#include "support/seeds.h"

namespace mayfly {
namespace {

using game::Bag;
using game::Health;

class Market final : public System {
 public:
  explicit Market(std::uint64_t seed) : dice_(static_cast<std::uint32_t>(seed)) {}

  void initialize(World& world) override {
    if (!world.query<game::Exact>().empty()) return;
    world.spawn(game::Exact{}, Bag{}, Persistent{});
    for (int stall = 0; stall < market::stall_count; ++stall)
      open_stall(world, {.items = {{"coins", market::coins_per_stall}}});
  }

  void update(World& world, const Frame&) override {
    welcome_traders(world);
    std::vector<Entity> stalls;
    for (const auto& [stall, metadata] : world.query<Metadata>()) stalls.push_back(stall);
    for (const auto& [trader, trades] : world.query<CommandRequests<game::Heal>>()) {
      for (const auto& trade : trades) {
        if (!world.alive(trader)) continue;
        const int coins = dice_.below(21) - 10;
        world.write<Bag>(dice_.pick(stalls)).items["coins"] -= coins;
        world.write<Bag>(trader).items["coins"] += coins;
        world.write<Health>(trader).current = trade.payload.value;
        trade.respond_durably(trade.payload);
      }
    }
    for (int count = 0; count < 30; ++count) world.write<Health>(dice_.pick(stalls)).maximum += 1;
    const Entity closing = dice_.pick(stalls);
    open_stall(world, world.get<Bag>(closing));
    world.destroy(closing);
  }

  void postupdate(World& world, const Frame&) override {
    for (auto [ledger, totals, digests] : world.query<Write<game::Exact>, Write<Bag>>()) {
      totals.large = 0;
      for (const auto& [entity, bag, health, persistent] : world.query<Bag, Health, Persistent>()) {
        const std::int32_t digest = market::digest_of(world.id_of(entity), bag, health);
        persistent.key.empty() ? void(totals.large += digest) : void(digests.items[persistent.key] = digest);
      }
    }
  }

 private:
  static void open_stall(World& world, const Bag& bag) {
    world.spawn(Metadata{.type = "stall"}, bag, Health{}, Persistent{});
  }

  static void welcome_traders(World& world) {
    for (const auto& [connection, joined] : world.query<Connected>()) {
      world.request<LoadEntity>({joined.identity.name, joined.identity.name}, {.from = connection});
    }
    for (const auto& [connection, loads] : world.query<CommandResponses<LoadEntity>>()) {
      for (const auto& load : loads) {
        if (load.status == CommandStatus::NotFound)
          world.tie(world.spawn(Bag{}, Health{}, Persistent{load.request.key}), connection);
      }
    }
  }

  Dice dice_;
};

class Hang final : public System {
 public:
  explicit Hang(std::string file) : file_(std::move(file)) {}

  void update(World&, const Frame&) override {
    if (!std::filesystem::exists(file_)) return;
    std::cerr << "hanging\n";
    while (std::filesystem::exists(file_)) std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }

 private:
  std::string file_;
};

}  // namespace
}  // namespace mayfly

int main(int argc, char** argv) {
  mayfly::Hosting hosting;
  std::string hang_file;
  hosting.settings().add("--hang-while", hang_file, "No tick ends while this file exists");
  if (const auto status = hosting.parse(argc, argv)) return *status;
  hosting.options().server.authenticate = mayfly::grant_what_is_asked;
  return hosting.run(game::schema(), [&](mayfly::Server& server) {
    server.scene().add_system<mayfly::Market>(server.seed());
    server.scene().add_system<mayfly::Hang>(hang_file);
  });
}
