#pragma once

#include "conformance/recorder/recorder.h"
#include "support/story.h"

namespace mayfly::conformance {

using Calls = std::vector<std::string>;

/// A real server, and the recorded client Ann. Each test writes one script.
class Record : public ::testing::Test {
 protected:
  /// The server's systems leave a request for this amount unanswered.
  static constexpr int ignored = 999;

  explicit Record(const Schema& schema = suite::schema()) : rig(schema, options()) {}

  /// `summary` becomes the case's first comment.
  void begin(const std::string& summary, const std::string& create = create_line()) {
    recorder.note("# " + summary);
    recorder.run({create});
  }

  void join(const std::string& payload = "ann") {
    recorder.run({"connect " + to_word(payload)});
    recorder.catch_up();
    while (!recorder.adapter().client().synchronized()) tick();
    for (const auto& [entity, connection] : world.query<Connection>()) {
      if (connection.join_payload == payload) ann = entity;
    }
  }

  void start(const std::string& summary, const std::string& create = create_line()) {
    begin(summary, create);
    join();
  }

  /// Steps the server, but not the client.
  void server_ticks(int count = 1) {
    for (; count > 0; --count) {
      rig.tick();
      recorder.catch_up();
    }
  }

  void frame(const Calls& calls = {}) {
    recorder.run({"begin"});
    recorder.run(calls);
    recorder.run({"end"});
  }

  void tick(const Calls& calls = {}) {
    server_ticks();
    frame(calls);
  }

  void ticks(int count) {
    for (; count > 0; --count) tick();
  }

  template <class... Components>
  void give(Entity entity, Entity connection) {
    world.assign_authority<Components...>(entity, connection);
    ticks(2);
  }

  void answer_requests() {
    server.scene().on<UpdateFrame>([this](const UpdateFrame& /*frame*/) { answer(); }).detach();
  }

  Rig rig;
  Server& server = rig.server();
  World& world = server.world();
  Recorder recorder{rig, ::testing::UnitTest::GetInstance()->current_test_info()->name()};
  Entity ann;

 private:
  static ServerOptions options() {
    const auto authenticate = [](const JoinRequest& request) -> Result<Identity> {
      if (request.payload == "mallory") return Error{ErrorCode::PermissionDenied, "you are banned"};
      return grant_what_is_asked(request);
    };
    return {.seed = 1,
            .authenticate = authenticate,
            .resume_grace = 1s,
            .handover_timeout = 200ms,
            .logger = Log::silent()};
  }

  void answer() {
    for (const auto& [entity, requests] : world.query<CommandRequests<Ping>>()) {
      for (const auto& request : requests) {
        const int amount = request.payload.value;
        if (amount != ignored) amount < 0 ? request.fail("négatif") : request.respond({2 * amount});
      }
    }
    for (const auto& [entity, requests, health] : world.query<CommandRequests<Heal>, Write<Health>>()) {
      for (const auto& request : requests) request.respond({health.current += request.payload.value});
    }
  }
};

}  // namespace mayfly::conformance
