#include "support/story.h"

namespace mayfly {
namespace {

using CommandStatus::ApplicationError, CommandStatus::AuthorityLost, CommandStatus::NotFound, CommandStatus::Overloaded,
    CommandStatus::Success, CommandStatus::Timeout;

class Commands : public Story {
 protected:
  Commands() : Story({.resume_grace = {}, .limits = {.max_pending_requests = 3}}) {}

  const EntityId id = spawn(Health{});
  Tape<CommandResponses<Heal>> responses{ann};
};

TEST_F(Commands, GoBetweenAnyTwoPeers) {
  for (Peer* handler : std::initializer_list<Peer*>{&server, &bob}) {
    if (handler == &bob) give<Health>(id, bob);
    const Subscription handling = answer_with_double<Heal>(*handler);
    for (const auto& [caller, name] :
         {std::pair<Peer*, const char*>{&server, "server"}, {&ann, "ann"}, {&bob, "bob"}}) {
      Tape<CommandRequests<Heal>> asked(*handler);
      Tape<CommandResponses<Heal>> answered(*caller);
      const RequestId request = caller->world().request<Heal>(id, {21}, {.context = std::string("why")});
      rig.tick(4);

      ASSERT_EQ(asked.seen.size(), 1U);
      EXPECT_EQ(asked.seen[0].caller().name, name);
      ASSERT_THAT(statuses(answered.seen), ElementsAre(Success));
      EXPECT_EQ(answered.seen[0].id, request);
      EXPECT_EQ(answered.seen[0].request.value, 21);
      EXPECT_EQ(answered.seen[0].response.value, 42);
      EXPECT_EQ(*answered.seen[0].context.get<std::string>(), "why");
      EXPECT_EQ(answered.seen[0].context.get<int>(), nullptr);
    }
  }
}

TEST_F(Commands, WithoutATargetAppearOnTheCallersConnection) {
  frame(ann, [](World& view) { view.request<Ping>({1}); });
  frame(server, [&](World&) { world.get<CommandRequests<Ping>>(rig.connection_of(ann)).front().respond({2}); });
  frame(ann, [](World& view) { EXPECT_EQ(view.get<CommandResponses<Ping>>(view.connection())[0].response.value, 2); });
}

TEST_F(Commands, AreAnsweredOnTheSenderOrElseTheConnection) {
  const Entity stays = ann.world().create_local();
  const Entity goes = ann.world().create_local();
  frame(ann, [&](World& view) {
    view.request<Heal>(EntityId{999}, {1}, {.from = stays});
    view.request<Heal>(EntityId{999}, {2}, {.from = goes});
    view.destroy(goes);
  });
  frame(server);
  frame(ann, [&](World& view) {
    EXPECT_EQ(view.get<CommandResponses<Heal>>(stays).front().request.value, 1);
    EXPECT_EQ(view.get<CommandResponses<Heal>>(view.connection()).front().request.value, 2);
  });
}

TEST_F(Commands, Rule23_NoAnswerInFiveSecondsIsATimeoutAndALateOneIsDropped) {
  Tape<CommandRequests<Heal>> requests(server);
  ann.world().request<Heal>(id, {});
  rig.run_for(4980ms);
  EXPECT_THAT(responses.seen, IsEmpty());
  rig.tick();
  EXPECT_THAT(statuses(responses.seen), ElementsAre(Timeout));

  ASSERT_EQ(requests.seen.size(), 1U);
  requests.seen[0].respond({});
  rig.tick(3);
  EXPECT_EQ(responses.seen.size(), 1U);
}

TEST_F(Commands, Rule23_OnlyTheFirstAnswerCountsAndItMayComeLater) {
  give<Health>(id, bob);
  Tape<CommandRequests<Heal>> requests(bob);
  ann.world().request<Heal>(id, {});
  rig.run_for(1s);
  ASSERT_EQ(requests.seen.size(), 1U);
  requests.seen[0].fail("not now");
  requests.seen[0].respond({});
  rig.run_for(10s);
  ASSERT_THAT(statuses(responses.seen), ElementsAre(ApplicationError));
  EXPECT_EQ(responses.seen[0].message, "not now");
}

TEST_F(Commands, Rule23_AMissingTargetIsNotFound) {
  const EntityId lacking = spawn(Bag{});
  ann.world().request<Heal>(lacking, {});
  ann.world().request<Heal>(EntityId{999}, {});
  ann.world().request<Heal>(Entity{}, {});
  rig.tick(2);
  EXPECT_THAT(statuses(responses.seen), ElementsAre(NotFound, NotFound, NotFound));
}

TEST_F(Commands, Rule23_AHandlerThatGoesGivesAuthorityLost) {
  const EntityId other = spawn(Health{});
  give<Health>(other, bob);
  ann.world().request<Heal>(id, {});
  ann.world().request<Heal>(other, {});
  rig.tick(3);
  world.destroy(in(server, id));
  rig.remove_client(bob);
  rig.run_for(6s);
  EXPECT_THAT(statuses(responses.seen), ElementsAre(AuthorityLost, AuthorityLost));
}

TEST_F(Commands, Rule23_AHandlerMayAnswerAndDestroyItsEntity) {
  frame(ann, [&](World& view) { view.request<Heal>(id, {}); });
  frame(server, [&](World&) {
    world.get<CommandRequests<Heal>>(in(server, id)).front().respond({});
    world.destroy(in(server, id));
  });
  rig.tick();
  EXPECT_THAT(statuses(responses.seen), ElementsAre(Success));
}

TEST_F(Commands, Rule23_TooManyPendingAreOverloadedUntilTheyEnd) {
  for (int request = 0; request < 4; ++request) ann.world().request<Heal>(id, {}, {.timeout = 1s});
  rig.run_for(1100ms);
  const Subscription handling = answer_with_double<Heal>(server);
  ann.world().request<Heal>(id, {});
  rig.tick(2);
  EXPECT_THAT(statuses(responses.seen), ElementsAre(Overloaded, Timeout, Timeout, Timeout, Success));
}

TEST_F(Commands, Rule23_ALostOrMissingConnectionAnswersDisconnected) {
  ann.world().request<Heal>(id, {});
  rig.tick(2);
  rig.link(ann).cut();
  rig.tick();
  ann.world().request<Heal>(id, {});
  rig.run_for(6s);
  EXPECT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::Disconnected, CommandStatus::Disconnected));
}

TEST_F(Commands, Rule23_NothingIsKeptAfterTheResponse) {
  const auto context = std::make_shared<int>();
  frame(bob, [&](World& view) { view.request<Heal>(id, {}, {.timeout = 100ms, .context = context}); });
  EXPECT_EQ(context.use_count(), 2);
  rig.run_for(200ms);
  EXPECT_EQ(context.use_count(), 1);
}

TEST_F(Commands, Rule24_AResponseComesWithItsHandlersChanges) {
  for (Peer* handler : std::initializer_list<Peer*>{&server, &bob}) {
    if (handler == &bob) give<Health>(id, bob);
    const Subscription handling = handler->scene().on<UpdateFrame>([&](const UpdateFrame&) {
      for (const auto& request : items<CommandRequests<Heal>>(handler->world(), in(*handler, id))) {
        request.respond({read<Health>(*handler, id).current + 1});
        write<Health>(*handler, id).current += 1;
      }
    });
    responses.seen.clear();
    ann.world().request<Heal>(id, {});
    ASSERT_TRUE(rig.run_until([&] { return !responses.seen.empty(); }));
    EXPECT_EQ(read<Health>(ann, id).current, responses.seen[0].response.value);
  }
}

}  // namespace
}  // namespace mayfly
