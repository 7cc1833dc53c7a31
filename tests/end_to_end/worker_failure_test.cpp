#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <set>
#include <sstream>

#include "arena.mayfly.h"
#include "end_to_end/transports.h"
#include "game_server.h"
#include "support/keys.h"

namespace {

using namespace std::chrono_literals;
using arena::Npc;
using mayfly::Entity;
using mayfly::Position;

class Worker {
 public:
  Worker(std::string url, const mayfly::Keys& keys, const std::string& name) {
    std::string program = ARENA_WORKER;
    std::string naming = "--name=" + name;
    std::string pinning = "--fingerprint=" + keys.fingerprint;
    char* arguments[]{program.data(), url.data(), naming.data(), pinning.data(), nullptr};
    EXPECT_EQ(posix_spawn(&id_, program.c_str(), nullptr, nullptr, arguments, environ), 0);
  }
  ~Worker() {
    if (has_exited()) return;
    signal(SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  void signal(int number) const {
    if (id_ > 0) kill(id_, number);
  }
  bool has_exited() {
    if (id_ > 0 && waitpid(id_, &status, WNOHANG) == id_) id_ = 0;
    return id_ == 0;
  }

  int status = -1;

 private:
  pid_t id_ = 0;
};

class WorkerFailure : public mayfly::TransportTest {
 protected:
  static constexpr int npc_count = 20;

  WorkerFailure() {
    arena::host_arena(server, {.players = 0, .npcs = npc_count}, commentary);
    // Each write counts one step on from the writer's own copy, so a second writer would repeat or skip a number.
    server.validate<Npc>([this](const mayfly::WriteAttempt<Npc>& attempt) {
      EXPECT_EQ(attempt.after.steps, attempt.before.steps + 1);
      EXPECT_EQ(attempt.connection, world.authority_holder<Npc>(attempt.entity));
      writers[attempt.entity] = world.get<mayfly::Connection>(attempt.connection).identity.name;
      return true;
    });
  }

  bool run_until(const std::function<bool()>& done) {
    for (const auto end = std::chrono::steady_clock::now() + 20s; !done(); server.wait(5ms)) {
      if (std::chrono::steady_clock::now() > end) return false;
      server.step();
    }
    return true;
  }

  int written_by(const std::string& name) {
    return static_cast<int>(std::ranges::count_if(writers, [&](const auto& writer) { return writer.second == name; }));
  }

  bool every_npc_moves() {
    std::map<Entity, Position> unmoved;
    for (auto [entity, npc, position] : world.query<Npc, Position>()) unmoved[entity] = position;
    return unmoved.size() == npc_count && run_until([&] {
             std::erase_if(unmoved, [&](const auto& npc) { return world.get<Position>(npc.first) != npc.second; });
             return unmoved.empty();
           });
  }

  std::ostringstream commentary;
  std::map<Entity, std::string> writers;
  mayfly::Keys keys;
  mayfly::Server server{arena::schema(), keys.over(GetParam(), {.authenticate = arena::check_name_and_trust})};
  mayfly::World& world = server.world();
};

TEST_P(WorkerFailure, TheOtherWorkerTakesOverAndLaterDrains) {
  ASSERT_TRUE(server.listen());
  Worker first(server.url(), keys, "first");
  Worker second(server.url(), keys, "second");
  ASSERT_TRUE(run_until([&] { return written_by("first") == npc_count / 2 && written_by("second") == npc_count / 2; }));

  first.signal(SIGKILL);
  ASSERT_TRUE(run_until([&] { return written_by("second") == npc_count; }));
  EXPECT_TRUE(every_npc_moves());

  second.signal(SIGTERM);
  ASSERT_TRUE(run_until([&] { return second.has_exited(); }));
  EXPECT_EQ(second.status, 0);
  EXPECT_TRUE(every_npc_moves());
}

RUN_ON_EACH_TRANSPORT(WorkerFailure);

}  // namespace
