#include <stdexcept>

#include "support/raw_client.h"
#include "support/story.h"

namespace mayfly {
namespace {

constexpr Authority granted = Authority::Authoritative;
constexpr Authority imminent = Authority::LossImminent;
constexpr Authority lost = Authority::NotAuthoritative;

class Authorities : public Story {
 protected:
  void refuse_negative_health() {
    server.validate<Health>([](const WriteAttempt<Health>& attempt) { return attempt.after.current >= 0; });
  }

  /// Has Ann put off every handover of Health.
  Subscription cling() {
    return ann.scene().on<UpdateFrame>([this](const UpdateFrame&) { ann.world().delay_handover<Health>(in(ann, id)); });
  }

  const EntityId id = spawn(Health{.current = 1}, Bag{});
};

TEST_F(Authorities, Rule15_EachComponentHasOneWriter) {
  const auto writers = [&] {
    return world.has_authority<Health>(in(server, id)) + ann.world().has_authority<Health>(in(ann, id)) +
           bob.world().has_authority<Health>(in(bob, id));
  };
  EXPECT_EQ(world.authority<Health>(in(server, id)), granted);
  EXPECT_EQ(writers(), 1);

  rig.link(ann).set_latency(70ms);
  for (Client* next : {&ann, &bob, &ann}) {
    assign<Health>(id, *next);
    for (int tick = 0; tick < 20; ++tick) {
      rig.tick();
      ASSERT_LE(writers(), 1);
    }
    EXPECT_EQ(next->world().authority<Health>(in(*next, id)), granted);
    EXPECT_EQ(world.authority_holder<Health>(in(server, id)), rig.connection_of(*next));
    EXPECT_EQ(next->world().query<Write<Health>>().count(), 1U);
    EXPECT_TRUE(next->world().query<Write<Bag>>().empty());
  }
}

TEST_F(Authorities, Rule16_TheHolderWritesOnceMoreAndTheGrantCarriesIt) {
  give<Health>(id, ann);
  frame(server, [&](World&) { assign<Health>(id, bob); });
  frame(ann, [&](World& view) {
    EXPECT_THAT(items<AuthorityChanges<Health>>(view, in(ann, id)), ElementsAre(imminent));
    write<Health>(ann, id).current = 42;
  });
  EXPECT_FALSE(ann.world().has_authority<Health>(in(ann, id)));

  frame(server);
  frame(bob, [&](World& view) {
    EXPECT_THAT(items<AuthorityChanges<Health>>(view, in(bob, id)), ElementsAre(granted));
    EXPECT_EQ(read<Health>(bob, id).current, 42);
  });
  frame(ann, [&](World& view) { EXPECT_THAT(items<AuthorityChanges<Health>>(view, in(ann, id)), ElementsAre(lost)); });
}

TEST_F(Authorities, Rule16_TheServerHandsOverLikeAnyHolder) {
  Tape<AuthorityChanges<Health>> changes(server);
  give<Health>(id, ann);
  EXPECT_THAT(changes.seen, ElementsAre(imminent, lost));
}

TEST_F(Authorities, Rule16_ADelayedHandoverEndsOnReleaseOrInTime) {
  give<Health>(id, ann);
  Subscription clinging = cling();
  assign<Health>(id, bob);
  rig.run_for(1s);
  EXPECT_EQ(ann.world().authority<Health>(in(ann, id)), imminent);
  clinging.cancel();
  ann.world().release_authority<Health>(in(ann, id));
  rig.tick(2);
  EXPECT_TRUE(bob.world().has_authority<Health>(in(bob, id)));

  give<Health>(id, ann);
  clinging = cling();
  assign<Health>(id, bob);
  rig.run_for(1900ms);
  EXPECT_FALSE(bob.world().has_authority<Health>(in(bob, id)));
  rig.run_for(200ms);
  EXPECT_TRUE(bob.world().has_authority<Health>(in(bob, id)));
  EXPECT_FALSE(ann.world().has_authority<Health>(in(ann, id)));
}

TEST_F(Authorities, Rule16_ALossCarriesTheAcceptedValue) {
  give<Health>(id, ann);
  rig.link(ann).hold(Direction::ToServer);
  write<Health>(ann, id).current = 99;
  assign<Health>(id, bob);
  rig.run_for(2100ms);
  EXPECT_EQ(read<Health>(ann, id).current, 1);

  rig.link(ann).release();
  rig.tick(2);
  EXPECT_EQ(read<Health>(server, id).current, 1);
  expect_all_in_step();
}

TEST_F(Authorities, Rule16_NewRequestsWaitAndUnansweredOnesAreLost) {
  give<Health>(id, ann);
  Tape<CommandRequests<Heal>> at_ann(ann);
  Tape<CommandResponses<Heal>> responses(server);
  const Subscription handler = answer_with_double<Heal>(bob);
  world.request<Heal>(id, {1});
  rig.tick();
  assign<Health>(id, bob);
  world.request<Heal>(id, {2});
  rig.tick(5);

  EXPECT_EQ(at_ann.seen.size(), 1U);
  ASSERT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::AuthorityLost, CommandStatus::Success));
  EXPECT_EQ(responses.seen[1].response.value, 4);
}

TEST_F(Authorities, Rule17_GainThenLossIsListedInOrder) {
  assign<Health>(id, ann);
  frame(server);
  frame(server, [&](World&) { assign<Health>(id, bob); });
  rig.advance(3s);
  frame(server);
  frame(ann, [&](World& view) {
    EXPECT_THAT(items<AuthorityChanges<Health>>(view, in(ann, id)), ElementsAre(granted, imminent, lost));
    EXPECT_EQ(view.authority<Health>(in(ann, id)), lost);
  });
}

TEST_F(Authorities, Rule18_WithoutAuthorityTheCallIsRefused) {
  EXPECT_MISUSE(write<Health>(ann, id), "no authority over");
  EXPECT_MISUSE(ann.world().add(in(ann, id), Health{}), "no authority over");
  EXPECT_MISUSE(ann.world().emit(in(ann, id), Damaged{}), "no authority over");
  give<Health>(id, ann);
  EXPECT_MISUSE(write<Health>(server, id), "no authority over");
}

TEST_F(Authorities, Rule18_WithoutAuthorityTheServerRefusesToo) {
  RawClient cheat(rig);
  cheat.join("cheat");
  Tape<ReceivedEvents<Damaged>> events(bob);
  give<Health>(id, ann);
  for (std::uint64_t epoch = 0; epoch < 4; ++epoch) {
    wire::PeerFrame forged = health_write(id, epoch, 666);
    wire::Emission& emission = *forged.add_emissions();
    emission.set_epoch(epoch);
    emission.mutable_event()->set_entity(id.value);
    emission.mutable_event()->set_component(1001);
    emission.mutable_event()->set_event(1);
    cheat.send(forged);
  }
  cheat.tick(2);
  EXPECT_EQ(cheat.ticks.back().applied_frame(), 4U);
  EXPECT_EQ(read<Health>(server, id).current, 1);
  EXPECT_THAT(events.seen, IsEmpty());
}

TEST_F(Authorities, Rule19_AWriterGetsNoEchoUnlessItAsks) {
  for (Peer* writer : std::initializer_list<Peer*>{&server, &ann}) {
    if (writer == &ann) give<Health>(id, ann);
    Tape<ReceivedUpdates<Health>> updates(*writer);
    Tape<ReceivedEvents<Damaged>> events(*writer);
    Tape<ReceivedEvents<Damaged>> at_bob(bob);
    frame(*writer, [&](World& view) {
      write<Health>(*writer, id).current += 1;
      view.emit(in(*writer, id), Damaged{1});
      view.emit(in(*writer, id), Damaged{2}, {.echo = true});
    });
    rig.tick();
    EXPECT_THAT(events.seen, ElementsAre(Damaged{2}));
    rig.tick(3);
    EXPECT_THAT(updates.seen, IsEmpty());
    EXPECT_THAT(events.seen, ElementsAre(Damaged{2}));
    EXPECT_THAT(at_bob.seen, ElementsAre(Damaged{1}, Damaged{2}));
  }
}

TEST_F(Authorities, Rule20_AWriteFromAnEarlierGrantIsRefused) {
  give<Health>(id, ann);
  rig.link(ann).hold();
  frame(ann, [&](World&) { write<Health>(ann, id).current = 99; });
  give<Health>(id, bob);
  assign<Health>(id, ann);
  rig.tick(3);
  ASSERT_EQ(world.authority_holder<Health>(in(server, id)), rig.connection_of(ann));

  rig.link(ann).release();
  rig.tick(3);
  EXPECT_TRUE(ann.world().has_authority<Health>(in(ann, id)));
  EXPECT_EQ(read<Health>(ann, id).current, 1);
  expect_all_in_step();
}

TEST_F(Authorities, Rule20_ARefusedWriterConverges) {
  refuse_negative_health();
  give<Health>(id, ann);
  Tape<ReceivedUpdates<Health>> corrections(ann);
  write<Health>(ann, id).current = -5;
  rig.tick(3);
  EXPECT_EQ(read<Health>(ann, id).current, 1);
  ASSERT_EQ(corrections.seen.size(), 1U);
  EXPECT_EQ(corrections.seen[0].current, 1);
  expect_all_in_step();
}

TEST_F(Authorities, Rule20_ItConvergesWhenALaterWriteWasAccepted) {
  refuse_negative_health();
  give<Health>(id, ann);
  rig.link(ann).set_latency(100ms);
  frame(ann, [&](World&) { write<Health>(ann, id) = {.current = -5, .maximum = 50}; });
  rig.tick(2);
  frame(ann, [&](World&) { write<Health>(ann, id).current = 7; });
  rig.run_for(500ms);
  EXPECT_EQ(read<Health>(ann, id), (Health{.current = 7}));
  expect_all_in_step();
}

TEST_F(Authorities, Rule20_APlayerWhoKeepsWalkingAfterARefusedTeleportRecovers) {
  server.validate<Health>([](const auto& attempt) { return attempt.after.current - attempt.before.current < 50; });
  give<Health>(id, ann);
  rig.link(ann).set_latency(100ms);
  write<Health>(ann, id).current = 1000;
  for (int tick = 0; tick < 60; ++tick) {
    write<Health>(ann, id).current += 1;
    rig.tick();
  }
  rig.run_for(500ms);
  EXPECT_THAT(read<Health>(server, id).current, ::testing::AllOf(::testing::Gt(40), ::testing::Lt(61)));
  expect_all_in_step();
}

TEST_F(Authorities, Rule20_AGroupAppliesWholeOrNotAtAll) {
  refuse_negative_health();
  give<Health, Bag>(id, ann);
  Tape<CommandResponses<Heal>> responses(bob);
  Tape<ReceivedEvents<Damaged>> events(bob);
  const Subscription trade = ann.scene().on<UpdateFrame>([&](const UpdateFrame&) {
    for (const auto& request : items<CommandRequests<Heal>>(ann.world(), in(ann, id))) {
      Health& health = write<Health>(ann, id);
      ann.world().atomically({in(ann, id)}, [&] {
        health.current -= request.payload.value;
        write<Bag>(ann, id).items["gem"] += 1;
        ann.world().emit(in(ann, id), Damaged{request.payload.value});
        request.respond({});
      });
    }
  });
  for (const int price : {5, 1}) {
    bob.world().request<Heal>(id, {price});
    rig.tick(5);
  }

  EXPECT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::PermissionDenied, CommandStatus::Success));
  EXPECT_THAT(events.seen, ElementsAre(Damaged{1}));
  EXPECT_EQ(read<Bag>(server, id).items.at("gem"), 1);
  EXPECT_EQ(read<Health>(server, id).current, 0);
  expect_all_in_step();
}

TEST_F(Authorities, Rule20_AGroupThatThrowsIsUndone) {
  Tape<ReceivedEvents<Damaged>> events(bob);
  write<Health>(server, id).maximum = 9;
  const auto botched = [&] {
    write<Health>(server, id).current = 0;
    world.emit(in(server, id), Damaged{});
    throw std::runtime_error("no");
  };
  EXPECT_THROW(world.atomically({}, botched), std::runtime_error);
  rig.tick();
  EXPECT_EQ(read<Health>(bob, id), (Health{.current = 1, .maximum = 9}));
  EXPECT_THAT(events.seen, IsEmpty());
}

TEST_F(Authorities, Rule20_AnInnerGroupThatThrowsIsUndoneAlone) {
  Health& health = write<Health>(server, id);
  world.atomically({in(server, id)}, [&] {
    health.current = 2;
    EXPECT_ANY_THROW(world.atomically({in(server, id)}, [&] {
      health.current = 3;
      throw 0;
    }));
  });
  EXPECT_EQ(health.current, 2);
}

TEST_F(Authorities, Rule20_AGroupWhoseAnswerIsLateAppliesNothing) {
  for (Peer* handler : std::initializer_list<Peer*>{&server, &ann}) {
    if (handler == &ann) give<Health>(id, ann);
    Tape<CommandRequests<Heal>> requests(*handler);
    bob.world().request<Heal>(id, {}, {.timeout = 100ms});
    rig.run_for(300ms);
    handler->world().atomically({}, [&] {
      write<Health>(*handler, id).current = 7;
      requests.seen.at(0).respond({});
    });
    rig.tick(3);
    EXPECT_EQ(read<Health>(server, id).current, 1);
    expect_all_in_step();
  }
}

TEST_F(Authorities, Rule21_WritingAnOldValueAgainIsAChange) {
  for (const auto& [writer, value] : {std::pair{&ann, 5}, {&bob, 9}, {&ann, 5}}) {
    give<Health>(id, *writer);
    write<Health>(*writer, id).current = value;
    rig.tick(2);
  }
  EXPECT_EQ(read<Health>(server, id).current, 5);
  expect_all_in_step();
}

TEST_F(Authorities, Rule22_AuthorityFallsBackAndTiedEntitiesGo) {
  const EntityId avatar = spawn(Position{});
  world.tie(in(server, avatar), rig.connection_of(ann));
  give<Health>(id, ann);
  Tape<AuthorityChanges<Health>> changes(server);
  write<Health>(ann, id).current = 8;
  rig.remove_client(ann);
  rig.tick(2);

  EXPECT_THAT(changes.seen, ElementsAre(granted));
  EXPECT_EQ(write<Health>(server, id).current, 8);
  EXPECT_FALSE(in(bob, avatar));
}

TEST_F(Authorities, Rule22_AHandoverToAClientThatLeftEndsAtTheServer) {
  give<Health>(id, ann);
  frame(server, [&](World&) { assign<Health>(id, bob); });
  rig.remove_client(bob);
  rig.tick(3);
  EXPECT_TRUE(world.has_authority<Health>(in(server, id)));
}

TEST_F(Authorities, ANewEntityArrivesWithItsAuthority) {
  frame(server, [&](World&) { world.assign_authority<Position>(world.spawn(Position{}), rig.connection_of(ann)); });
  frame(ann, [](World& view) { EXPECT_EQ((view.query<EntityAdded, Authoritative<Position>>().count()), 1U); });
}

TEST_F(Authorities, AValidatorThatThrowsRefusesTheWrite) {
  server.validate<Health>([](const auto&) -> bool { throw std::runtime_error("out of range"); });
  give<Health>(id, ann);
  write<Health>(ann, id).current = 2;
  rig.tick(3);
  EXPECT_EQ(read<Health>(ann, id).current, 1);
  EXPECT_THAT(log.text(), HasSubstr("the validator of game.Health threw: out of range"));

  server.validate<Health>([](const auto&) -> bool { throw 1; });
  write<Health>(ann, id).current = 2;
  rig.tick(3);
  EXPECT_EQ(read<Health>(ann, id).current, 1);

  for (int value = 2; value < 200; ++value) frame(ann, [&](World&) { write<Health>(ann, id).current = value; });
  rig.tick(3);
  EXPECT_LT(std::ranges::count(log.text(), '\n'), 30) << "a client must not be able to fill the log";
}

}  // namespace
}  // namespace mayfly
