// A C client plays at random and captures itself. A replay gives any client the same frames, so a C++ client that
// replays the capture shows whether the two agree.
#include <fmt/format.h>

#include "c_client.h"
#include "support/random_play.h"
#include "support/scratch_folder.h"

namespace mayfly {
namespace {

using FrameNews = std::multiset<std::string>;

FrameNews news_of(const CClient& client) {
  FrameNews news{fmt::format("checksum {}", client.get(mayfly_get_checksum))};
  std::map<std::string, int> counts;
  const auto add = [&](const std::string& kind, mayfly_entity entity, const auto& detail) {
    const std::string list =
        fmt::format("{} of {}", kind, entity.handle != 0 ? client.get(mayfly_get_entity_id, entity) : 0);
    news.insert(fmt::format("{}[{}] {}", list, counts[list]++, detail));
  };
  for (const mayfly_entity entity : client.get(mayfly_added_entities)) add("added", entity, "");
  for (const auto [entity, reason] : client.get(mayfly_removed_entities)) add("removed", entity, reason);
  for (const std::uint32_t id : {HEALTH, BAG}) {
    const std::string name = std::to_string(id);
    for (const auto [entity, value] : client.get(mayfly_added_components, id))
      add("+" + name, entity, client.bytes(value));
    for (const auto [entity, value] : client.get(mayfly_removed_components, id))
      add("-" + name, entity, client.bytes(value));
    for (const auto [entity, authority] : client.get(mayfly_changed_authority, id))
      add("authority " + name, entity, authority);
    for (const auto [entity, value, tick, changed] : client.get(mayfly_received_updates, id)) {
      const double current = id == HEALTH && (*changed & 1U) != 0 ? client.number(value) : 0;
      add("update " + name, entity, fmt::format("{} {} {}", tick, *changed, current));
    }
  }
  for (const auto [entity, value, tick] : client.get(mayfly_received_events, HEALTH, DAMAGED))
    add("event", entity, fmt::format("{} {}", tick, client.number(value)));
  for (const mayfly_request& request : client.get(mayfly_received_requests, HEALTH, HEAL))
    add("request", request.entity, text(request.caller.name));
  for (const mayfly_response& response : client.get(mayfly_received_responses, HEALTH, HEAL))
    add("response", response.from,
        fmt::format("{} {} {}", response.id, response.status, client.number(response.request)));
  return news;
}

FrameNews news_of(World& world) {
  FrameNews news{fmt::format("checksum {}", world.checksum())};
  std::map<std::string, int> counts;
  const auto add = [&](const std::string& kind, Entity entity, const auto& detail) {
    const std::string list = fmt::format("{} of {}", kind, world.id_of(entity).value);
    news.insert(fmt::format("{}[{}] {}", list, counts[list]++, detail));
  };
  const auto add_component = [&]<class T>(T, auto describe) {
    const std::string name = std::to_string(component_id<T>);
    for (const auto& [entity, tag, value] : world.query<ComponentAdded<T>, T>())
      add("+" + name, entity, encode(value).value());
    for (const auto& [entity, removed] : world.query<ComponentRemoved<T>>())
      add("-" + name, entity, encode(removed.last_value).value());
    for (const auto& [entity, changes] : world.query<AuthorityChanges<T>>()) {
      for (const Authority authority : changes) add("authority " + name, entity, static_cast<int>(authority));
    }
    for (const auto& [entity, updates] : world.query<ReceivedUpdates<T>>()) {
      for (const Update<T>& update : updates)
        add("update " + name, entity, fmt::format("{} {}", update.server_tick, describe(update)));
    }
  };
  for (const auto& [entity, tag] : world.query<EntityAdded>()) add("added", entity, "");
  for (const auto& [entity, removed] : world.query<EntityRemoved>())
    add("removed", entity, static_cast<int>(removed.reason));
  add_component(Health{}, [](const Update<Health>& update) {
    return fmt::format("{} {}", (update.current ? 1 : 0) + (update.maximum ? 2 : 0) + (update.shield ? 4 : 0),
                       update.current.value_or(0));
  });
  add_component(Bag{}, [](const Update<Bag>& update) {
    return fmt::format("{} 0", (update.slots ? 4 : 0) + (update.items ? 8 : 0));
  });
  for (const auto& [entity, events, ticks] : world.query<ReceivedEvents<Damaged>, EventTicks<Damaged>>()) {
    for (std::size_t index = 0; index < events.size(); ++index)
      add("event", entity, fmt::format("{} {}", ticks[index], events[index].amount));
  }
  for (const auto& [entity, requests] : world.query<CommandRequests<Heal>>()) {
    for (const auto& request : requests) add("request", entity, request.caller().name);
  }
  for (const auto& [entity, responses] : world.query<CommandResponses<Heal>>()) {
    for (const auto& response : responses)
      add("response", entity,
          fmt::format("{} {} {}", static_cast<std::uint64_t>(response.id), static_cast<int>(response.status),
                      response.request.value));
  }
  return news;
}

void play_at_random(const CClient& client, Dice& dice) {
  for (const mayfly_request& request : client.get(mayfly_received_requests, HEALTH, HEAL)) {
    if (!dice.one_in(5))
      client.call(mayfly_respond, &request.reply_to, client.make(MAYFLY_RESPONSE(HEALTH, HEAL)), false);
  }
  for (const auto [entity, health] : client.get(mayfly_query, HEALTH, MAYFLY_LATEST)) {
    const mayfly_request_options options{sizeof options, entity, 1};
    if (dice.one_in(30))
      client.get(mayfly_send_request, client.get(mayfly_get_entity_id, entity),
                 client.make(MAYFLY_REQUEST(HEALTH, HEAL), R"({"value": 2})"), &options);
    client.call(mayfly_delay_handover, entity, HEALTH, dice.one_in(2));
    if (dice.one_in(2)) continue;
    const bool is_group = dice.one_in(4);
    if (is_group) client.call(mayfly_begin_group);
    if (client.get(mayfly_get_authority, entity, HEALTH) != MAYFLY_NOT_AUTHORITATIVE) {
      client.call(mayfly_set_int64, health, MAYFLY_FIELD(1 + dice.one_in(2) * 1U), dice.below(9));
      const mayfly_emit_options echo{.size = sizeof echo, .echo = dice.one_in(2)};
      if (dice.one_in(5))
        client.call(mayfly_emit, entity, client.make(MAYFLY_EVENT(HEALTH, DAMAGED), R"({"amount": 6})"), &echo);
    }
    if (const mayfly_value bag = client.get(mayfly_get, entity, BAG, MAYFLY_OWNED); bag.handle != 0) {
      std::vector items = client.get(mayfly_get_items, bag, MAYFLY_FIELD(4));
      items.resize(dice.below(items.size() + 1));
      const std::string key = std::to_string(dice.below(5));
      client.call(mayfly_set_string, items.emplace_back(client.get(mayfly_new_item, bag, MAYFLY_FIELD(4))),
                  MAYFLY_FIELD(1), key.data(), 1);
      client.call(mayfly_set_items, bag, MAYFLY_FIELD(4), items.data(), items.size());
    }
    if (is_group) client.call(mayfly_end_group, !dice.one_in(4));
  }
}

void disturb(const CClient& client, Dice& dice) {
  if (dice.one_in(20)) (dice.one_in(2) ? client.machine->incoming() : client.machine->outgoing()).held = true;
  if (dice.one_in(4)) client.machine->incoming().held = client.machine->outgoing().held = false;
  if (dice.one_in(100)) client.machine->cut();
  if (dice.one_in(200)) client.call(mayfly_disconnect);
  if (client.get(mayfly_get_state) == MAYFLY_DISCONNECTED) client.call(mayfly_connect, nullptr, nullptr);
}

/// Returns the news of each frame, and leaves the capture "ann.mayfly".
std::vector<FrameNews> play_and_capture(Stage& stage, std::uint32_t seed) {
  Dice dice(seed);
  bool is_playing = true;
  add_picky_validators(stage.server);
  Client& bob = stage.rig.join({.join_payload = "bob", .logger = Log::silent()});
  bob.scene().add_system<Player>(dice, is_playing);
  stage.server.scene().add_system<Player>(dice, is_playing);
  const CClient ann(stage, "ann", {.capture_file = "ann.mayfly"});
  ann.call(mayfly_connect, nullptr, nullptr);
  std::vector<FrameNews> frames;
  for (int frame = 0; frame < 400; ++frame) {
    is_playing = frame < 250;
    if (is_playing) meddle(stage.world, dice);
    is_playing ? disturb(ann, dice) : void(ann.machine->incoming().held = ann.machine->outgoing().held = false);
    stage.rig.tick(dice.below(3));
    ann.frame([&](const mayfly_frame&) {
      frames.push_back(news_of(ann));
      if (is_playing) play_at_random(ann, dice);
    });
    if (frame == 100) ann.call(mayfly_mark_capture, "hundred");
  }
  EXPECT_EQ(ann.get(mayfly_get_checksum), stage.world.checksum());
  stage.rig.remove_client(bob);
  stage.server.scene().remove_all_systems();
  return frames;
}

TEST(CApiTwin, Rules6And32_ItHasTheNewsThatACppClientHasInEveryFrame) {
  std::set<std::string> kinds;
  for (const std::uint32_t seed : seeds(5)) {
    SCOPED_TRACE(seed);
    const test::ScratchFolder folder;
    Stage stage(game::schema(), {.logger = Log::silent()});
    const std::vector<FrameNews> frames = play_and_capture(stage, seed);
    Client& in_cpp = stage.rig.add_client({.url = "replay://ann.mayfly"});
    const CClient in_c(stage, "", {.url = "replay://ann.mayfly"});
    in_c.call(mayfly_connect, nullptr, nullptr);
    for (const FrameNews& expected : frames) {
      Rig::frame(in_cpp,
                 [&](World& world) { ASSERT_EQ(news_of(world), expected) << "frame " << &expected - frames.data(); });
      in_c.frame([&](const mayfly_frame&) { ASSERT_EQ(news_of(in_c), expected); });
      if (HasFailure()) return;
      for (const std::string& line : expected) kinds.insert(line.substr(0, line.find(' ')));
    }
  }
  EXPECT_THAT(kinds, ElementsAre("+1001", "+1002", "-1001", "-1002", "added", "authority", "checksum", "event",
                                 "removed", "request", "response", "update"));
}

TEST(CApiTwin, Rule33_AReplayIsPacedAndSeeks) {
  const test::ScratchFolder folder;
  Stage stage(game::schema(), {.capture = {.file = "server.mayfly"}});
  const Entity entity = stage.world.spawn(Health{});
  for (int tick = 1; tick <= 100; ++tick) {
    stage.world.write<Health>(entity).current = tick;
    if (tick == 50) stage.server.capture().mark("half");
    stage.rig.tick();
  }
  stage.server.capture().stop().value();

  const CClient viewer(stage);
  EXPECT_EQ(viewer.get(mayfly_get_replay), nullptr);
  viewer.call(mayfly_connect, "replay://server.mayfly", nullptr);
  const auto health_after = [&](double seconds) {
    viewer.call(mayfly_replay_advance, seconds);
    while (viewer.get(mayfly_replay_is_frame_due))
      viewer.frame([](const mayfly_frame& frame) { EXPECT_TRUE(frame.is_replay); });
    return viewer.number(viewer.get(mayfly_query, HEALTH, MAYFLY_LATEST).at(0).value);
  };
  EXPECT_EQ(text(viewer.get(mayfly_get_replay)->marks.items[0].text), "half");
  viewer.call(mayfly_replay_seek_tick, 40);
  EXPECT_EQ(health_after(0), 40);
  viewer.call(mayfly_replay_set_speed, 2);
  EXPECT_EQ(health_after(0.099), 50);
  viewer.call(mayfly_replay_step, -3);
  EXPECT_EQ(health_after(1), 47);
  EXPECT_TRUE(viewer.get(mayfly_get_replay)->is_paused);
  viewer.call(mayfly_replay_pause_at_end, true);
  viewer.call(mayfly_replay_pause, false);
  EXPECT_EQ(health_after(10), 100);
  viewer.call(mayfly_replay_seek_time, 0.2);
  EXPECT_NEAR(health_after(0), 10, 1);
  EXPECT_FAILS(mayfly_replay_set_speed(viewer, 0), MAYFLY_ERROR_USAGE, "speed");
}

}  // namespace
}  // namespace mayfly
