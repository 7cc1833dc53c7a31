#include "c_client.h"

namespace mayfly {
namespace {

using CApiCommands = CStory;

TEST_F(CApiCommands, Rule23_EachRequestGetsOneResponse) {
  const EntityId id = spawn(Health{});
  const Subscription answering = answer_with_double<Ping>(server);
  const mayfly_request_options soon{sizeof soon, ann.entity(id), 0.1};
  const std::uint64_t ping =
      ann.get(mayfly_send_request, 0, ann.make(MAYFLY_REQUEST(0, PING), R"({"value": 4})"), nullptr);
  const std::uint64_t heal = ann.get(mayfly_send_request, id.value, ann.make(MAYFLY_REQUEST(HEALTH, HEAL)), &soon);
  int count = 0;
  ann.tick(20, [&](const mayfly_frame&) {
    for (const mayfly_response& response : ann.get(mayfly_received_responses, 0, PING)) {
      EXPECT_EQ(std::tuple(response.id, response.status, response.from.handle),
                std::tuple(ping, MAYFLY_COMMAND_SUCCESS, 0U));
      EXPECT_EQ(std::pair(ann.number(response.request), ann.number(response.response)), std::pair(4.0, 8.0));
      ++count;
    }
    for (const mayfly_response& response : ann.get(mayfly_received_responses, HEALTH, HEAL)) {
      EXPECT_EQ(std::tuple(response.id, response.status, response.from),
                std::tuple(heal, MAYFLY_COMMAND_TIMEOUT, ann.entity(id)));
      ++count;
    }
  });
  EXPECT_EQ(count, 2);
  EXPECT_FAILS(mayfly_send_request(ann, 1, ann.make(MAYFLY_REQUEST(0, PING)), nullptr, nullptr),
               MAYFLY_ERROR_INVALID_ARGUMENT, "its target is 0");
}

TEST_F(CApiCommands, ARequestCanBeAnsweredInALaterFrame) {
  const EntityId id = spawn(Health{});
  give<Health>(id);
  Client& bob = rig.join({.join_payload = "bob blue"});
  Tape<CommandResponses<Heal>> responses(bob);
  bob.world().request<Heal>(id, {1});
  bob.world().request<Heal>(id, {2});
  std::vector<mayfly_reply_to> kept;
  ann.tick(3, [&](const mayfly_frame&) {
    for (const mayfly_request& request : ann.get(mayfly_received_requests, HEALTH, HEAL)) {
      EXPECT_EQ(text(request.caller.name), "bob");
      EXPECT_EQ(ann.number(request.value), kept.size() + 1);
      kept.push_back(request.reply_to);
    }
  });
  EXPECT_FAILS(mayfly_respond(ann, &kept.at(0), ann.make(MAYFLY_RESPONSE(0, PING)), false), MAYFLY_ERROR_BAD_HANDLE,
               "Ping");
  ann.call(mayfly_respond, &kept.at(0), ann.make(MAYFLY_RESPONSE(HEALTH, HEAL), R"({"value": 7})"), false);
  ann.call(mayfly_fail, &kept.at(1), "no");
  ann.tick(3);
  ASSERT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::Success, CommandStatus::ApplicationError));
  EXPECT_EQ(responses.seen[0].response.value, 7);
  EXPECT_EQ(responses.seen[1].message, "no");
}

TEST_F(CApiCommands, Rule30_AnAnswerToAnEarlierConnectionIsNotSent) {
  const EntityId id = spawn(Health{});
  give<Health>(id);
  mayfly_reply_to old{};
  world.request<Heal>(id, {});
  ann.tick(2, [&](const mayfly_frame&) {
    for (const mayfly_request& request : ann.get(mayfly_received_requests, HEALTH, HEAL)) old = request.reply_to;
  });
  ann.call(mayfly_disconnect);
  ann.tick(2);
  ann.join();
  const std::uint64_t sent = ann.get(mayfly_get_connection)->bytes_sent;
  ann.call(mayfly_fail, &old, std::string(1000, 'x').c_str());
  ann.tick(2);
  EXPECT_LT(ann.get(mayfly_get_connection)->bytes_sent - sent, 1000U);
}

TEST_F(CApiCommands, Rules18And19_AnEventNeedsAuthorityAndHasAnAudience) {
  const EntityId id = spawn(Health{});
  EXPECT_FAILS(mayfly_emit(ann, ann.entity(id), ann.make(MAYFLY_EVENT(HEALTH, DAMAGED)), nullptr),
               MAYFLY_ERROR_NO_AUTHORITY, "game.Health");
  give<Health>(id);
  Tape<ReceivedEvents<Damaged>> on_server(server);
  Tape<ReceivedEvents<Damaged>> on_bob(rig.join({.join_payload = "bob blue"}));
  const char* const blue[] = {"blue"};
  const char* const red[] = {"red"};
  int amount = 0;
  constexpr std::size_t size = sizeof(mayfly_emit_options);
  for (const mayfly_emit_options& options : {mayfly_emit_options{size, nullptr, 0, false, true},
                                             {size, blue, 1},
                                             {size, red, 1},
                                             {size, nullptr, 0, true}}) {
    ann.call(mayfly_emit, ann.entity(id),
             ann.make(MAYFLY_EVENT(HEALTH, DAMAGED), "{\"amount\":" + std::to_string(++amount) + "}"), &options);
  }
  std::vector<double> echoes;
  ann.tick(3, [&](const mayfly_frame&) {
    for (const mayfly_event& event : ann.get(mayfly_received_events, HEALTH, DAMAGED))
      echoes.push_back(ann.number(event.value));
  });
  EXPECT_EQ(on_server.seen.size(), 4U);
  EXPECT_THAT(on_bob.seen, ElementsAre(Damaged{1}, Damaged{2}));
  EXPECT_THAT(echoes, ElementsAre(1));
}

TEST_F(CApiCommands, Rule16_AHandoverCanBeDelayedForALastWrite) {
  const EntityId id = spawn(Health{});
  give<Health>(id);
  world.assign_authority<Health>(world.entity_with(id), world.connection());
  std::vector<std::int32_t> changes;
  const auto follow = [&](const mayfly_frame&) {
    for (const mayfly_authority_change& change : ann.get(mayfly_changed_authority, HEALTH)) {
      changes.push_back(change.authority);
      ann.call(mayfly_delay_handover, change.entity, HEALTH, true);
    }
  };
  ann.tick(4, follow);
  EXPECT_EQ(ann.get(mayfly_get_authority, ann.entity(id), HEALTH), MAYFLY_LOSS_IMMINENT);
  ann.call(mayfly_set_int64, ann.value(id, HEALTH), MAYFLY_FIELD(1), 4);
  ann.call(mayfly_delay_handover, ann.entity(id), HEALTH, false);
  ann.tick(3, follow);
  EXPECT_THAT(changes, ElementsAre(MAYFLY_LOSS_IMMINENT, MAYFLY_NOT_AUTHORITATIVE));
  EXPECT_EQ(read<Health>(id).current, 4);
  EXPECT_FAILS(mayfly_set_int64(ann, ann.value(id, HEALTH), MAYFLY_FIELD(1), 5), MAYFLY_ERROR_NO_AUTHORITY,
               "game.Health");
}

TEST_F(CApiCommands, Rule36_AGroupAppliesWholeOrNotAtAll) {
  server.validate<Health>([](const auto& attempt) { return attempt.after.current != 13; });
  const EntityId id = spawn(Health{}, Bag{});
  give<Health, Bag>(id);
  const auto trade = [&](int number) {
    ann.call(mayfly_begin_group);
    ann.call(mayfly_set_int64, ann.value(id, HEALTH), MAYFLY_FIELD(1), number);
    ann.call(mayfly_set_int64, ann.value(id, BAG), MAYFLY_FIELD(5), number);
  };
  const auto expect_both = [&](int number) {
    ann.tick(4);
    EXPECT_EQ(std::pair(read<Health>(id).current, read<Bag>(id).lock), std::pair(number, std::optional(number)));
    EXPECT_EQ(ann.get(mayfly_get_checksum), world.checksum());
  };
  trade(1);
  trade(2);
  ann.call(mayfly_end_group, false);
  EXPECT_FAILS(mayfly_begin_frame(ann, nullptr), MAYFLY_ERROR_USAGE, "mayfly_end_group");
  EXPECT_FAILS(mayfly_disconnect(ann), MAYFLY_ERROR_USAGE, "mayfly_end_group");
  ann.call(mayfly_end_group, true);
  expect_both(1);
  trade(13);
  ann.call(mayfly_end_group, true);
  expect_both(1);
  ann.call(mayfly_begin_frame, nullptr);
  trade(3);
  EXPECT_FAILS(mayfly_end_frame(ann), MAYFLY_ERROR_USAGE, "undone");
  expect_both(1);
  EXPECT_FAILS(mayfly_end_group(ann, true), MAYFLY_ERROR_USAGE, "mayfly_begin_group");
}

TEST_F(CApiCommands, AWorkerUsesTheWorldCommandsAndDrains) {
  const CClient worker(*this, "sim worker");
  worker.join();
  const mayfly_value request = worker.make(worker.get(mayfly_find_type, "mayfly.CreateEntity"),
                                           R"({"entity": {"components": {"game.Health": {"current": 3}}}})");
  worker.call(mayfly_send_request, 0, request, nullptr, nullptr);
  worker.tick(3);
  EXPECT_EQ(worker.number(worker.get(mayfly_query, HEALTH, MAYFLY_LATEST).at(0).value), 3);
  worker.call(mayfly_drain);
  worker.tick(5);
  EXPECT_EQ(worker.get(mayfly_get_state), MAYFLY_DISCONNECTED);
}

}  // namespace
}  // namespace mayfly
