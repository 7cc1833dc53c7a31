// Rule 36: a group covers all that it does.
#include <stdexcept>

#include "support/raw_client.h"
#include "support/story.h"

namespace mayfly {
namespace {

class Groups : public Story {
 protected:
  void TearDown() override { EXPECT_THAT(log.text(), ::testing::Not(HasSubstr("kept past its frame"))); }

  static void throw_after(World& world, const std::function<void()>& changes) {
    const auto group = [&] {
      changes();
      throw std::runtime_error("no");
    };
    EXPECT_THROW(world.atomically(group), std::runtime_error);
  }

  /// One of each thing that a server's group can do.
  void change_everything() {
    made = world.spawn(Health{7}, Bag{.label = "made"});
    world.emit(made, Damaged{1});
    world.tie(made, rig.connection_of(ann));
    world.assign_authority<Bag>(made, rig.connection_of(bob));
    world.spawn_from(make_template(Bag{.label = "made too"})).value();

    world.destroy(in(server, doomed));
    EXPECT_FALSE(world.entity_with(doomed));
    write<Bag>(server, kept).label = "written";
    world.remove<Bag>(in(server, kept));
    world.add(in(server, kept), Bag{.label = "replaced"}).open = true;
    world.add<game::Exact>(in(server, kept));
    world.remove<Health>(in(server, kept));
    world.request<Ping>({5});
  }

  EntityId doomed = spawn(Health{1});
  EntityId kept = spawn(Health{2}, Bag{.label = "kept"});
  Entity made;
};

TEST_F(Groups, Rule36_OneThatThrowsLeavesNoTrace) {
  give<Health>(kept, ann);
  RawClient watcher(rig);
  watcher.join("watcher");
  watcher.tick(2);
  watcher.ticks.clear();
  const std::uint64_t before = world.checksum();
  Tape<EntityAdded> added(server);
  Tape<EntityRemoved> removed(server);
  Tape<ComponentRemoved<Bag>> bags_removed(server);
  Tape<CommandRequests<Ping>> requests(server);
  Tape<CommandResponses<Ping>> responses(server);

  frame(server, [&](World&) { throw_after(world, [&] { change_everything(); }); });
  watcher.tick(4);

  EXPECT_EQ(world.checksum(), before);
  EXPECT_FALSE(world.exists(made));
  EXPECT_THAT(watcher.ticks, IsEmpty());
  EXPECT_EQ(added.seen.size() + removed.seen.size() + bags_removed.seen.size() + requests.seen.size(), 0U);
  EXPECT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::PermissionDenied));
  write<Health>(ann, kept).current = 9;
  rig.tick(3);
  EXPECT_EQ(read<Health>(bob, kept).current, 9) << "the holder of what was removed has kept it";
  expect_all_in_step();
}

TEST_F(Groups, Rule36_OneThatStandsDoesItAll) {
  Tape<ComponentRemoved<Bag>> at_server(server);
  Tape<ComponentRemoved<Bag>> at_ann(ann);
  Tape<ReceivedEvents<Damaged>> events(ann);
  Tape<CommandRequests<Ping>> requests(server);
  frame(server, [&](World&) { world.atomically([&] { change_everything(); }); });
  rig.tick(3);

  EXPECT_FALSE(ann.world().entity_with(doomed));
  EXPECT_EQ(read<Bag>(ann, kept), (Bag{.label = "replaced", .open = true}));
  EXPECT_FALSE(ann.world().has<Health>(in(ann, kept)));
  for (const auto* tape : {&at_server, &at_ann}) EXPECT_EQ(tape->seen.at(0).last_value.label, "written");
  EXPECT_EQ(events.seen.size() + requests.seen.size(), 2U);
  EXPECT_EQ(world.authority_holder<Bag>(made), rig.connection_of(bob));
  expect_all_in_step();
  rig.remove_client(ann);
  rig.tick(3);
  EXPECT_FALSE(world.alive(made));
}

TEST_F(Groups, Rule36_AnInnerGroupThatThrowsLeavesTheOuterOne) {
  frame(server, [&](World&) {
    world.atomically([&] {
      Health& health = write<Health>(server, kept);
      health.current = 3;
      throw_after(world, [&] {
        health.current = 4;
        change_everything();
      });
      world.spawn(game::Partner{});
    });
  });
  rig.tick(2);
  EXPECT_EQ(read<Health>(ann, kept).current, 3);
  EXPECT_EQ(ann.world().query<Health>().count() + ann.world().query<game::Partner>().count(), 3U);
  expect_all_in_step();
}

TEST_F(Groups, Rule36_AWriteThroughAnyEarlierReferenceIsUndone) {
  for (int count = 0; count < 2000; ++count) world.spawn(Health{}, Bag{});
  frame(server, [&](World&) {
    Health& health = write<Health>(server, kept);
    Bag& bag = write<Bag>(server, kept);
    health.maximum = 1;
    for (auto [entity, other, others_bag] : world.query<Write<Health>, Write<Bag>>()) other.shield = 1;
    world.atomically([&] { bag.open = true; });
    bag.lock = 2;
    throw_after(world, [&] {
      health.current = -1;
      bag.label = "lost";
      write<Health>(server, kept).maximum = -1;
    });
  });
  rig.tick(2);
  EXPECT_EQ(read<Health>(ann, kept), (Health{2, 1, 1}));
  EXPECT_EQ(read<Bag>(ann, kept), (Bag{.label = "kept", .open = true, .lock = 2}));
}

TEST_F(Groups, Rule36_SoIsOneThroughAReferenceFromAnEarlierGroup) {
  std::vector<Entity> others(2000);
  for (Entity& other : others) other = world.spawn(Health{});
  rig.tick(2);
  frame(server, [&](World&) {
    const auto use_others = [&](std::size_t count) {
      for (const Entity other : std::span(others).first(count))
        world.atomically([&] { ++world.write<Health>(other).shield; });
    };
    Health* health = nullptr;
    world.atomically([&] { health = &write<Health>(server, kept); });
    use_others(127);
    throw_after(world, [&] { health->current = -1; });

    use_others(others.size());
    const auto named = [&] {
      health->current = -2;
      throw std::runtime_error("no");
    };
    EXPECT_THROW(world.atomically({in(server, kept)}, named), std::runtime_error);
    use_others(others.size());
    health->maximum = 5;
  });
  rig.tick(2);
  EXPECT_EQ(read<Health>(ann, kept), (Health{2, 5}));
  expect_all_in_step();
}

TEST_F(Groups, Rule36_AWorkersGroupFailsWithARequestThatIsRefusedAtOnce) {
  Client& worker = rig.join({.join_payload = "w worker"});
  give<Health>(kept, worker);
  const auto sell = [&](const std::function<void(World&)>& deliver) {
    frame(worker, [&](World& own) {
      own.atomically([&] {
        write<Health>(worker, kept).current += 10;
        own.request<CreateEntity>({make_template(game::Partner{})});
        deliver(own);
      });
    });
    rig.tick(4);
  };
  sell([](World& own) { own.request<CreateEntity>({EntityTemplate{{{999'999, ""}}}}); });
  sell([](World& own) { own.request<Heal>(EntityId{999'999}, {}); });
  sell([&](World& own) {
    own.request<DeleteEntity>(doomed);
    own.request<DeleteEntity>(doomed);
  });
  EXPECT_EQ(read<Health>(worker, kept).current, 2);
  EXPECT_TRUE(world.entity_with(doomed));
  EXPECT_TRUE(world.query<game::Partner>().empty());

  for (int attempt = 0; attempt < 2; ++attempt) sell([&](World& own) { own.request<DeleteEntity>(doomed); });
  EXPECT_EQ(read<Health>(server, kept).current, 12) << "the sword is sold once";
  EXPECT_EQ(world.query<game::Partner>().count(), 1U);
}

TEST_F(Groups, Rule36_AClientsRefusedGroupTakesItsRequestsAndUnnamedWritesWithIt) {
  server.validate<Health>([](const auto& attempt) { return attempt.after.current >= 0; });
  give<Health, Bag>(kept, ann);
  give<Health>(doomed, ann);
  Tape<CommandRequests<Ping>> requests(server);
  Tape<CommandResponses<Ping>> responses(ann);
  frame(ann, [&](World& own) {
    Bag& bag = write<Bag>(ann, kept);
    write<Health>(ann, doomed).current = 5;
    own.atomically([&] {
      bag.items["sword"] = 1;
      write<Health>(ann, kept).current = -1;
      own.request<Ping>({1});
    });
  });
  rig.tick(4);
  EXPECT_THAT(read<Bag>(server, kept).items, IsEmpty());
  EXPECT_THAT(requests.seen, IsEmpty());
  EXPECT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::PermissionDenied));
  EXPECT_EQ(read<Health>(server, doomed).current, 5) << "it was in no group";
}

TEST_F(Groups, Rule36_AClientThatLeavesSendsAllOfItsLastGroup) {
  give<Health>(kept, ann);
  Tape<CommandRequests<Ping>> requests(server);
  frame(ann, [&](World& own) {
    ann.disconnect();
    own.atomically([&] {
      write<Health>(ann, kept).current = 0;
      own.request<Ping>({});
    });
  });
  rig.tick(3);
  EXPECT_EQ(read<Health>(server, kept).current, 0);
  EXPECT_EQ(requests.seen.size(), 1U);
}

TEST_F(Groups, Rule36_ABuyerWhoQuitsAtOnceIsServedWhole) {
  const Subscription shop = server.scene().on<UpdateFrame>([&](const UpdateFrame&) {
    for (const auto& [connection, requests] : world.query<CommandRequests<Ping>>()) {
      world.atomically([&, &request = requests.front()] {
        write<Health>(server, kept).current -= 1;
        world.spawn(game::Partner{});
        request.respond({});
      });
    }
  });
  frame(ann, [](World& own) { own.request<Ping>({}); });
  ann.disconnect();
  rig.tick(3);
  EXPECT_EQ(read<Health>(bob, kept).current, 1);
  EXPECT_EQ(bob.world().query<game::Partner>().count(), 1U);
}

TEST_F(Groups, Rule36_ALateAnswerUndoesSpawnsAndFailsTheOtherAnswers) {
  Tape<CommandRequests<Ping>> requests(server);
  Tape<CommandResponses<Ping>> responses(ann);
  ann.world().request<Ping>({}, {.timeout = 200ms});
  ann.world().request<Ping>({});
  rig.run_for(1s);
  frame(server, [&](World&) {
    world.atomically([&] {
      world.spawn(game::Partner{});
      for (const auto& request : requests.seen) request.respond({});
    });
  });
  rig.tick(2);
  EXPECT_TRUE(world.query<game::Partner>().empty());
  EXPECT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::Timeout, CommandStatus::AuthorityLost));
}

}  // namespace
}  // namespace mayfly
