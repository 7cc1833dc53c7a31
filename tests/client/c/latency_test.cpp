#include "c_client.h"
#include "client/client_access.h"
#include "mayfly/inputs.h"
#include "mayfly/interpolation.h"
#include "mayfly/prediction.h"
#include "race.mayfly.h"

namespace mayfly {
namespace {

enum : std::uint32_t { PAD = 1001, POSE = 1003, GUN = 1004, SHELL = 1005, PRESS = 1, BURST = 1 };
constexpr mayfly_link_conditions far_link{sizeof far_link, 0.075, 0.03, 0, 0, 0, 0, 5};

void run_step(const InputStep& step, const race::Press& press, Position& position, race::Pose& pose) {
  position.x += press.run * step.dt().count();
  if (press.jump) pose.gait += "j";
  if (press.blink) step.spawn(race::Shell{7}, position);
}

/// One game, which a C client or a C++ client in an engine's loop can play.
class Track : public Stage {
 public:
  Track() : Stage(race::schema()) {
    server.scene().add_system<InputSystem<race::Press, Position, race::Pose>>(server, run_step);
  }

  static race::Press press_of(int frame) {
    return {.run = frame < 100 ? 7.77F : -3, .jump = frame % 40 == 0, .blink = frame == 60};
  }

  /// What the server does before each tick.
  void direct(int frame) {
    if (frame == 30) world.assign_authority<race::Pad>(runner, connection_of("ann"));
    if (frame == 90) world.write<Position>(runner).z += 2;
    world.write<Position>(car).x += 0.2;
    world.write<race::Pose>(car).place.y += 0.1F;
    rig.tick();
  }

  Entity runner = world.spawn(Position{}, race::Pad{}, race::Pose{});
  Entity car = world.spawn(Position{}, race::Pose{.gait = "rolling"});
  Entity rider = world.spawn(Parent{.entity = world.id_of(car), .offset = {.y = 2}});
};

/// What a client shows in one frame.
struct Picture {
  std::multiset<std::tuple<std::uint64_t, std::string>> values;
  std::uint64_t corrections;
  bool operator==(const Picture&) const = default;
};

std::vector<Picture> play_in_cpp() {
  Track track;
  int frame = 0;
  Client client = detail::ClientAccess::make(race::schema(),
                                             {.url = track.server.url(),
                                              .join_payload = "ann",
                                              .loop = {.clock = track.clock()},
                                              .link_conditions = {.delay = 75ms, .jitter = 30ms, .seed = 5}},
                                             detail::add_machine(track.rig));
  client.scene().add_system<InterpolationSystem<Position>>(client);
  client.scene().add_system<InterpolationSystem<race::Pose>>(client);
  const auto& prediction = client.scene().add_system<PredictionSystem<race::Press, Position, race::Pose>>(
      client, [&](World&, Entity) { return Track::press_of(frame); }, run_step);
  client.connect().value();
  std::vector<Picture> pictures;
  for (; frame < 200; ++frame) {
    track.direct(frame);
    Rig::frame(client, [&](World& world) {
      Picture& picture = pictures.emplace_back(Picture{{}, prediction.corrections()});
      const auto add = [&](auto query) {
        for (const auto& [entity, shown] : query)
          picture.values.emplace(world.id_of(entity).value, encode(shown.value).value());
      };
      add(world.query<Interpolated<Position>>());
      add(world.query<Interpolated<race::Pose>>());
      add(world.query<Predicted<Position>>());
      add(world.query<Predicted<race::Pose>>());
    });
  }
  return pictures;
}

class CApiLatency : public ::testing::Test, public Track {
 protected:
  void predict() {
    const std::uint32_t state[] = {MAYFLY_POSITION, POSE};
    const mayfly_prediction_options options{sizeof options, MAYFLY_EVENT(PAD, PRESS), state, 2};
    ann.call(mayfly_predict, &options);
  }

  void take_steps(const race::Press& press) {
    while (const mayfly_step* step = ann.get(mayfly_next_step)) {
      ++steps[step->kind];
      if (step->kind == MAYFLY_STEP_INPUT) {
        const std::string bytes = encode(press).value();
        ann.call(mayfly_set_protobuf, step->input, bytes.data(), bytes.size());
        continue;
      }
      const mayfly_value position = step->state.items[0];
      ann.call(mayfly_set_double, position, MAYFLY_FIELD(1),
               ann.number(position) + ann.number(step->input, MAYFLY_FIELD(2)) * step->dt);
      if (ann.number(step->input, MAYFLY_FIELD(3)) != 0) {
        const std::string gait = text(ann.get(mayfly_get_string, step->state.items[1], MAYFLY_FIELD(5))) + "j";
        ann.call(mayfly_set_string, step->state.items[1], MAYFLY_FIELD(5), gait.data(), gait.size());
      }
      if (ann.number(step->input, MAYFLY_FIELD(5)) == 0) continue;
      const mayfly_value parts[] = {ann.make(MAYFLY_COMPONENT(SHELL), R"({"input": 7})"), position};
      if (const mayfly_entity made = ann.get(mayfly_step_spawn, parts, 2); made.handle != 0) shell = made;
    }
  }

  void start_running() {
    predict();
    ann.join();
    world.assign_authority<race::Pad>(runner, connection_of("ann"));
    ann.tick(40, [&](const mayfly_frame&) { take_steps({}); });
  }

  CClient ann{*this, "ann", {.link_conditions = &far_link}};
  std::map<std::int32_t, int> steps;
  mayfly_entity shell{};
};

TEST(CApiLatencyTwin, ItShowsWhatACppClientDoesInEveryFrame) {
  const std::vector<Picture> expected = play_in_cpp();
  struct : CApiLatency {
    void TestBody() override {}
    std::vector<Picture> play() {
      ann.call(mayfly_interpolate, MAYFLY_POSITION, nullptr);
      ann.call(mayfly_interpolate, POSE, nullptr);
      predict();
      ann.get(mayfly_get_clock);
      ann.call(mayfly_connect, nullptr, nullptr);
      std::vector<Picture> pictures;
      for (int frame = 0; frame < 200; ++frame) {
        direct(frame);
        ann.frame([&](const mayfly_frame&) {
          take_steps(press_of(frame));
          Picture& picture = pictures.emplace_back(Picture{{}, ann.get(mayfly_get_clock)->corrections});
          for (const std::int32_t view : {MAYFLY_INTERPOLATED, MAYFLY_PREDICTED}) {
            for (const std::uint32_t component : {std::uint32_t{MAYFLY_POSITION}, std::uint32_t{POSE}}) {
              for (const auto [entity, value] : ann.get(mayfly_query, component, view))
                picture.values.emplace(ann.get(mayfly_get_entity_id, entity), ann.bytes(value));
            }
          }
        });
      }
      EXPECT_GT(steps[MAYFLY_STEP_REPLAY], 5);
      EXPECT_NE(ann.get(mayfly_get_entity_id, shell), 0U);
      return pictures;
    }
  } in_c;
  const std::vector<Picture> pictures = in_c.play();
  EXPECT_EQ(expected.back().corrections, 1U);
  EXPECT_EQ(expected.back().values.size(), 8U);
  for (std::size_t frame = 0; frame < expected.size(); ++frame)
    ASSERT_EQ(pictures[frame].values, expected[frame].values) << "frame " << frame;
  EXPECT_EQ(pictures, expected);
}

TEST_F(CApiLatency, Rule42_InputsThatTheServerNeverRanAreReported) {
  start_running();
  ann.tick(2, [&](const mayfly_frame&) { take_steps({.run = 3, .blink = true}); });
  ann.call(mayfly_disconnect);
  ann.tick(1, [&](const mayfly_frame&) {
    const auto missed = ann.get(mayfly_missed_inputs, PAD, PRESS);
    ASSERT_GT(missed.size(), 2U);
    EXPECT_EQ(missed.back().fate, MAYFLY_INPUT_DROPPED);
    EXPECT_EQ(ann.number(missed.back().input, MAYFLY_FIELD(2)), 3);
    take_steps({});
  });
  ann.tick(2);
  EXPECT_EQ(ann.get(mayfly_get_entity_state, shell), MAYFLY_ENTITY_STALE);
}

TEST_F(CApiLatency, Rule42_InputsOnTheirWayAreNotDroppedWhenPredictionStops) {
  start_running();
  ann.tick(1, [&](const mayfly_frame&) { take_steps({.run = 3, .blink = true}); });
  ann.tick(1);
  ann.tick(1, [&](const mayfly_frame&) {
    EXPECT_THAT(ann.get(mayfly_missed_inputs, PAD, PRESS), IsEmpty());
    EXPECT_EQ(ann.get(mayfly_removed_entities).at(0).reason, MAYFLY_REMOVED_DELETED);
  });
  ann.tick(20);
  EXPECT_GT(world.get<Position>(runner).x, 0);
}

TEST_F(CApiLatency, AStepsValuesAreStaleOnceTheNextIsTaken) {
  start_running();
  rig.tick();
  ann.call(mayfly_begin_frame, nullptr);
  mayfly_value value;
  const mayfly_value input = ann.get(mayfly_next_step)->input;
  EXPECT_FAILS(mayfly_step_write(ann, ann.entity(world.id_of(car)), MAYFLY_POSITION, &value), MAYFLY_ERROR_USAGE,
               "RUN");
  const mayfly_step* step = ann.get(mayfly_next_step);
  EXPECT_FAILS(mayfly_set_double(ann, input, MAYFLY_FIELD(2), 1), MAYFLY_ERROR_BAD_HANDLE, "step");
  EXPECT_FAILS(mayfly_set_double(ann, step->input, MAYFLY_FIELD(2), 1), MAYFLY_ERROR_USAGE, "read-only");

  ann.call(mayfly_set_double, ann.get(mayfly_step_write, ann.entity(world.id_of(car)), MAYFLY_POSITION),
           MAYFLY_FIELD(1), 50);
  EXPECT_EQ(ann.number(ann.value(world.id_of(car), MAYFLY_POSITION, MAYFLY_PREDICTED)), 50);
  EXPECT_THAT(ann.get(mayfly_get_pose, ann.entity(world.id_of(rider))).position, ElementsAre(50, 2, 0));
  EXPECT_FAILS(mayfly_end_frame(ann), MAYFLY_ERROR_USAGE, "afresh");
  EXPECT_THAT(ann.get(mayfly_query, MAYFLY_POSITION, MAYFLY_PREDICTED), IsEmpty());
  ann.tick(30, [&](const mayfly_frame&) { take_steps({.run = 1}); });
  EXPECT_GT(world.get<Position>(runner).x, 0.1);
}

TEST_F(CApiLatency, Rule40_AnEventIsDueWhenItsEntityVanishes) {
  const mayfly_interpolation_options only_shells{sizeof only_shells, SHELL};
  ann.call(mayfly_interpolate, MAYFLY_POSITION, &only_shells);
  ann.call(mayfly_delay_events, SHELL, BURST);
  ann.join();
  const Entity flying = world.spawn(race::Shell{}, Position{});
  ann.tick(60);
  world.emit(flying, race::Burst{4});
  world.destroy(flying);
  std::string story;
  ann.tick(20, [&](const mayfly_frame&) {
    if (!ann.get(mayfly_received_events, SHELL, BURST).empty()) story += "arrives ";
    for (const mayfly_event& event : ann.get(mayfly_due_events, SHELL, BURST)) story += ann.json(event.value);
    story += std::to_string(ann.get(mayfly_query, MAYFLY_POSITION, MAYFLY_INTERPOLATED).size());
  });
  EXPECT_THAT(story, ::testing::MatchesRegex(R"(1+arrives 1+\{"size": 4\}0+)"));
}

TEST_F(CApiLatency, SettingsThatDoNotFitTheSchemaAreErrors) {
  const mayfly_prediction_options options{sizeof options, MAYFLY_EVENT(SHELL, BURST)};
  ann.call(mayfly_predict, &options);
  ann.call(mayfly_connect, nullptr, nullptr);
  std::string log;
  ann.tick(30, [&](const mayfly_frame& frame) { log += frame.log.count != 0 ? text(frame.log.items[0].text) : ""; });
  EXPECT_THAT(log, HasSubstr("race.Burst is not an input"));
  ann.frame([&](const mayfly_frame&) {
    const mayfly_step* step = nullptr;
    EXPECT_FAILS(mayfly_next_step(ann, &step), MAYFLY_ERROR_NOT_FOUND, "mayfly_predict");
  });
  EXPECT_FAILS(mayfly_predict(ann, &options), MAYFLY_ERROR_INVALID_ARGUMENT, "InputStamp");
  mayfly_components found;
  EXPECT_FAILS(mayfly_query(ann, POSE, MAYFLY_INTERPOLATED, &found), MAYFLY_ERROR_USAGE, "mayfly_interpolate");
}

}  // namespace
}  // namespace mayfly
