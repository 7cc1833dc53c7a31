// Connections, and what is drawn.

#include "conformance/recorder/story.h"

namespace mayfly::conformance {
namespace {

TEST_F(Record, ARefusedClientIsToldWhy) {
  begin("The authenticator's message arrives. The client can connect again, and learns of new attributes.");
  recorder.run({"connect " + to_word("mallory")});
  ticks(3);
  join("ann red");
  server.set_attributes(ann, {"blue"});
  tick();
}

TEST_F(Record, Rule26_WhatArrivedComesBeforeTheEnd) {
  const Entity entity = world.spawn(Health{});
  start("The last tick and the goodbye are in one frame. There is one Disconnected.");
  give<Health>(entity, ann);
  world.spawn(Position{});
  world.emit(world.spawn(Health{}), Damaged{1});
  server_ticks();
  server.close();
  ticks(2);
}

TEST_F(Record, Rule26_ASilentLinkTimesOut) {
  world.spawn(Health{});
  start("With no reconnecting, silence ends the connection after the timeout, and not before.", create_line(1000, 0));
  recorder.vanish();
  server_ticks(35);
  frame();
  server_ticks(25);
  frame();
}

TEST_F(Record, Rule26_AClientThatDoesNotStepStaysConnected) {
  const Entity entity = world.spawn(Health{});
  start("For three timeouts there is no frame. The client sends heartbeats, and loses nothing.", create_line(1000));
  for (int second = 1; second <= 3; ++second) {
    world.emit(entity, Damaged{second});
    server_ticks(50);
  }
  frame();
}

TEST_F(Record, Rule27_MergedUpdatesKeepTheirChain) {
  const Entity entity = world.spawn(Position{}, Health{});
  start("The server merges updates under a rate cap and then stops. Every event arrives, and so does the last state.");
  for (int step = 1; step <= 9; ++step) {
    if (step % 6 == 1) server.set_interest(ann, {{.max_rate = step == 1 ? 15.0 : 0.0}});
    world.write<Position>(entity).x += step;
    if (step == 5) world.emit(entity, Damaged{step});
    tick();
  }
}

TEST_F(Record, Rule28_TheClientIsToldWhenTheWorldIsComplete) {
  for (int index = 0; index < 4; ++index) world.spawn(Bag{.label = std::string(30, static_cast<char>('a' + index))});
  const Subscription pacing = server.scene().on<UpdateFrame>([&](const UpdateFrame& /*frame*/) {
    for (const auto& [connection, joined] : world.query<Connected>()) server.set_budget(connection, 60);
  });
  start("A budget spreads the world over several frames. Only the last is Synchronized.");
  tick();
}

TEST_F(Record, Rule29_AResumeLosesAndRepeatsNothing) {
  answer_requests();
  const Entity own = world.spawn(Health{});
  const Entity other = world.spawn(Health{}, Position{});
  start("A frame and a tick are lost with the link. Handles and authority hold, and each side gets all, once.");
  give<Health>(own, ann);
  tick({damage_line("1", 1, "echo all")});
  tick();
  recorder.holds_input = recorder.holds_output = true;
  world.emit(other, Damaged{2});
  tick({damage_line("1", 3, "echo all"), ping_line(4)});
  recorder.cut();
  recorder.holds_input = recorder.holds_output = false;
  world.write<Position>(other).x = 1;
  tick({write_line("1", "game.Health", Health{5})});
  server_ticks(20);
  tick({"check 1", "check 2"});
  tick();
}

TEST_F(Record, Rule29_ASilentLinkIsReplaced) {
  const Entity entity = world.spawn(Health{});
  start("The client gives up on a silent link with no goodbye, and resumes. It does so again, with a new proof.",
        create_line(500));
  for (const int amount : {1, 2}) {
    recorder.vanish();
    world.emit(entity, Damaged{amount});
    server_ticks(36);
    frame();
    server_ticks(20);
    frame();
  }
}

TEST_F(Record, Rule29_ALostSessionIsFollowedByANewOne) {
  const Entity entity = world.spawn(Health{});
  start("The client is back after the grace period. Its old request and write do not reach the new session.");
  give<Health>(entity, ann);
  recorder.cut();
  recorder.unreachable_until = rig.now() + 1200ms;
  tick({ping_line(1), write_line("1", "game.Health", Health{5})});
  server_ticks(65);
  frame();
  tick({"check 1"});
  tick();
}

TEST_F(Record, Rule29_AKickDuringAnOutageIsTheReason) {
  start("The answer to the resume is a goodbye, whose reason the client reports.");
  recorder.cut();
  tick();
  server.kick(ann, "idle");
  server_ticks(20);
  frame();
}

TEST_F(Record, Rule30_AReplacedLinkHasNoEffect) {
  const Entity entity = world.spawn(Health{});
  start("After a resume, the old link brings a goodbye and closes.", create_line(500));
  recorder.vanish();
  server_ticks(55);
  frame();
  recorder.note(R"(receive 1 Goodbye {"reason":12})");
  recorder.note("cut 1");
  world.emit(entity, Damaged{1});
  ticks(2);
}

class RecordScreen : public Record {
 protected:
  /// Two frames for each tick.
  void play(int count, const std::function<void(std::uint64_t tick)>& change) {
    for (; count > 0; --count) {
      Rig::frame(server, [&](World& /*world*/) { change(server.server_tick()); });
      for (int half = 0; half < 2; ++half) {
        recorder.catch_up();
        frame();
        rig.advance(10ms);
      }
    }
  }

  void start_drawing(const std::string& summary) {
    begin(summary);
    recorder.run({"interpolate 3"});
    join();
    recorder.note("hide news");
  }
};

TEST_F(RecordScreen, Rule40_OneTickIsDrawnAtOneMoment) {
  const Entity car = world.spawn(Position{});
  world.spawn(Position{}, Parent{.entity = world.id_of(car), .offset = {0.5F, 0, 0}});
  start_drawing("A car moves with its passenger. A shot appears in tick 20, and hits and vanishes in tick 26.");
  for (const char* line :
       {"expect drawn 1 15 32 15 32", "expect drawn 2 15 32 15.5 32.5", "expect hidden 3 17 20",
        "expect drawn 3 20 25 0 10", "expect visible 3 25 26", "expect hidden 3 26 32", "expect due 3 26"})
    recorder.note(line);
  Entity shot;
  play(38, [&](std::uint64_t tick) {
    world.write<Position>(car).x = static_cast<double>(tick);
    if (tick == 20) shot = world.spawn(Position{}, Health{});
    if (tick > 20 && tick <= 26) world.write<Position>(shot).x += 2;
    if (tick != 26) return;
    world.emit(shot, Damaged{1});
    world.destroy(shot);
  });
}

TEST_F(RecordScreen, Rule41_ATeleportIsNotDrawnHalfway) {
  const Entity runner = world.spawn(Position{});
  start_drawing("Steps of 2.5 are blended, and the jump of 100 in tick 20 is not. The limit is 3.");
  for (const char* line :
       {"expect drawn 1 12 19 30 47.5", "expect between 1 19 20 47.5 50", "expect drawn 1 20 26 150 165"})
    recorder.note(line);
  play(32, [&](std::uint64_t tick) {
    world.write<Position>(runner).x = 2.5 * static_cast<double>(tick) + (tick >= 20 ? 100 : 0);
  });
}

}  // namespace
}  // namespace mayfly::conformance
