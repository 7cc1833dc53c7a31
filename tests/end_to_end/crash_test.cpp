// Kills a real server at random moments while clients trade, and checks its store after each. MAYFLY_SEEDS sets how
// many times.

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <thread>

#include "end_to_end/market.h"
#include "end_to_end/transports.h"
#include "mayfly/client.h"
#include "store/store_file.h"
#include "support/keys.h"
#include "support/log.h"
#include "support/scratch_folder.h"
#include "support/seeds.h"

namespace mayfly {
namespace {

using namespace std::chrono_literals;
using game::Bag;
using game::Health;

class Crashes : public TransportTest {
 protected:
  [[nodiscard]] pid_t start_server(const std::string& commit_period) const {
    std::vector<std::string> words{TRADING_SERVER, "--listen=" + GetParam() + "://127.0.0.1:0", "--store=market.db",
                                   "--tick-rate=200", "--commit-period=" + commit_period};
    if (GetParam() != "tcp")
      words.insert(words.end(), {"--cert-file=" + keys.tls.certificate_file, "--key-file=" + keys.tls.key.file});
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "server.log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t server = 0;
    const int failure = posix_spawn(&server, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw std::system_error(failure, std::generic_category());
    return server;
  }

  void connect_if_listening() {
    const std::string log = test::ScratchFolder::read("server.log");
    const std::size_t start = log.find(GetParam() + "://");
    if (!clients.empty() || start == std::string::npos) return;
    for (const char* name : {"ann", "bob", "cat", "dan"}) {
      ClientOptions options{.url = log.substr(start, log.find('\n', start) - start),
                            .join_payload = name,
                            .trust = {.fingerprint = keys.fingerprint},
                            .logger = Log::silent()};
      options.reconnect_for = {};
      ASSERT_TRUE(clients.emplace_back(game::schema(), options).connect());
    }
  }

  void trade(Client& client, Dice& dice) {
    client.begin_frame();
    World& world = client.world();
    for (const auto& [entity, added] : world.query<EntityAdded>()) {
      const std::uint64_t id = world.id_of(entity).value;
      EXPECT_TRUE(id > highest_earlier_id || stored_ids.contains(id)) << id << " has been used before";
      highest_id = std::max(highest_id, id);
    }
    for (const auto& [entity, responses] : world.query<CommandResponses<game::Heal>>()) {
      for (const auto& response : responses) {
        if (!response.ok()) continue;
        acknowledged[*response.context.get<std::string>()] = response.response.value;
        ++acknowledged_count;
      }
    }
    const Connection* own = world.find<Connection>(world.connection());
    for (const auto& [entity, persistent] : world.query<Persistent>()) {
      if (own == nullptr || persistent.key != own->identity.name || !dice.one_in(3)) continue;
      world.request<game::Heal>(entity, {++last_trade}, {.context = persistent.key});
    }
    client.end_frame();
  }

  void play_and_kill(Dice& dice) {
    const pid_t server = start_server(dice.one_in(2) ? "0.02" : "1");
    // Some die while they are opening the store. The time of the others counts from their first trade.
    const bool dies_early = dice.one_in(5);
    const int count_before = acknowledged_count;
    const auto lifetime = std::chrono::microseconds{dice.below(dies_early ? 40'000 : 400'000)};
    const auto started = std::chrono::steady_clock::now();
    for (auto since = started;
         std::chrono::steady_clock::now() - since < lifetime || (!dies_early && acknowledged_count == count_before);) {
      if (!dies_early && acknowledged_count == count_before) since = std::chrono::steady_clock::now();
      if (since - started > 20s) break;
      connect_if_listening();
      for (Client& client : clients) trade(client, dice);
      if (!clients.empty() && dice.one_in(150)) clients.back().disconnect();
      if (!clients.empty() && clients.back().state() == ClientState::Disconnected)
        std::ignore = clients.back().connect();
      std::this_thread::sleep_for(std::chrono::microseconds{dice.below(1000)});
    }
    kill(server, SIGKILL);
    int status = 0;
    waitpid(server, &status, 0);
    ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) << test::ScratchFolder::read("server.log");
    ASSERT_TRUE(dies_early || acknowledged_count > count_before) << test::ScratchFolder::read("server.log");
    // What was on its way counts too.
    for (Client& client : clients) trade(client, dice);
    clients.clear();
    highest_earlier_id = highest_id;
  }

  /// Of a copy, so that the next server finds the store as the crash left it.
  static std::vector<detail::StoredEntity> read_store() {
    for (const std::string ending : {"", "-wal", "-journal", ".commit"}) {
      std::filesystem::remove("copy.db" + ending);
      if (std::filesystem::exists("market.db" + ending))
        std::filesystem::copy("market.db" + ending, "copy.db" + ending);
    }
    detail::StoreFile file("copy.db", detail::StoreFile::Role::Writer);
    file.check_structure();
    std::vector<detail::StoredEntity> entities;
    file.each_entity([&](detail::StoredEntity& entity) { entities.push_back(std::move(entity)); });
    return entities;
  }

  void check_store() {
    const std::vector<detail::StoredEntity> entities = read_store();
    if (entities.empty() && highest_id == 0) return;
    ASSERT_FALSE(entities.empty());
    Bag trader_digests;
    std::int64_t stall_digests = 0;
    int coins = 0;
    std::map<std::string, int> last_trades;
    stored_ids.clear();
    for (const detail::StoredEntity& entity : entities) {
      stored_ids.insert(entity.id);
      const std::optional<Health> health = find_in<Health>(entity.values);
      if (!health) continue;
      Bag bag = find_in<Bag>(entity.values).value();
      const std::int32_t digest = market::digest_of({entity.id}, bag, *health);
      coins += bag.items["coins"];
      const std::string key = find_in<Persistent>(entity.values).value().key;
      EXPECT_EQ(entity.is_loaded(), key.empty());
      key.empty() ? void(stall_digests += digest) : void(trader_digests.items[key] = digest);
      EXPECT_TRUE(key.empty() || last_trades.emplace(key, health->current).second) << key << " is there twice";
    }
    EXPECT_EQ(coins, market::stall_count * market::coins_per_stall);
    EXPECT_EQ(stall_digests, find_in<game::Exact>(entities.front().values).value().large);
    EXPECT_TRUE(trader_digests == find_in<Bag>(entities.front().values).value());
    for (const auto& [name, trade] : acknowledged) EXPECT_GE(last_trades[name], trade) << name;
  }

  Keys keys;
  test::ScratchFolder folder;
  std::deque<Client> clients;
  int last_trade = 0;
  /// Each trader's latest.
  std::map<std::string, int> acknowledged;
  int acknowledged_count = 0;
  std::uint64_t highest_id = 0;
  std::uint64_t highest_earlier_id = 0;
  std::set<std::uint64_t> stored_ids;
};

TEST_P(Crashes, TheStoreHoldsOneTickAndEveryAcknowledgedTrade) {
  for (const std::uint32_t seed : seeds(10)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    ASSERT_NO_FATAL_FAILURE(play_and_kill(dice));
    check_store();
    ASSERT_FALSE(HasFailure());
  }
  std::cout << acknowledged_count << " trades were acknowledged\n";
}

RUN_ON_EACH_TRANSPORT(Crashes);

}  // namespace
}  // namespace mayfly
