#include <map>
#include <numbers>

#include "support/traces.h"
#include "yard.h"

namespace mayfly {
namespace {

using nlohmann::json;

Vec2 vector_of(const json& object, const char* key, Vec2 otherwise = {}) {
  return object.contains(key) ? Vec2{object[key][0].get<double>(), object[key][1].get<double>()} : otherwise;
}

auto is_float_near(Vec2 expected) { return IsNear(expected, 1e-6 * std::max(1.0, glm::length(expected))); }

Entity create_recorded(World& world, const json& body) {
  const Entity entity = world.create_local(
      Transform{vector_of(body, "pos"), body.value("rotation", 0.0), vector_of(body, "scale", {1, 1})},
      Motion{vector_of(body, "vel"), vector_of(body, "acc"), body.value("angularVelocity", 0.0),
             body.value("torque", 0.0), body.value("inertia", 1.0), vector_of(body, "scaleFactor")});
  const std::map<std::string, BodyType> types{{"PreventCollision", BodyType::PreventCollision},
                                              {"Passive", BodyType::Passive},
                                              {"Active", BodyType::Active},
                                              {"Fixed", BodyType::Fixed}};
  if (body.contains("type")) {
    world.add(entity, Body{.type = types.at(body["type"]),
                           .use_gravity = body.value("useGravity", true),
                           .sleeping = body.value("sleeping", false)});
  }
  const json group = body.value("group", json::object());
  const CollisionGroup bits{group.value("category", 1U), group.value("mask", ~0U)};
  if (body.contains("box")) world.add(entity, Collider{Rect{vector_of(body, "box")}, {}, bits});
  if (body.contains("radius")) world.add(entity, Collider{Circle{body["radius"]}, {}, bits});
  return entity;
}

TEST(MotionTrace, MatchesExcalibur) {
  const json cases = trace_cases("motion.json");
  ASSERT_FALSE(cases.empty());
  for (const json& recorded : cases) {
    SCOPED_TRACE(recorded["name"]);
    const json& input = recorded["input"];
    const json& body = input["body"];
    Yard yard(vector_of(input, "gravity"));
    const Entity entity = create_recorded(yard.world, body);
    const Transform start = yard.world.get<Transform>(entity);
    const Motion pace = yard.world.get<Motion>(entity);
    const bool falls = body.value("type", "") == "Active" && body.value("useGravity", true);
    const Vec2 acceleration = pace.acceleration + (falls ? vector_of(input, "gravity") : Vec2{});
    double time = 0;
    ASSERT_EQ(input["dtMs"].size(), recorded["output"].size());
    for (std::size_t step = 0; step < input["dtMs"].size(); ++step) {
      const json& expected = recorded["output"][step];
      const Seconds dt{input["dtMs"][step].get<double>() / 1000};
      yard.run(1, {}, dt);
      time += dt.count();
      // What the recording leaves out is held to the closed form.
      const Vec2 place = start.position + pace.velocity * time + acceleration * time * time / 2.0;
      const double angle = start.rotation + pace.angular_velocity * time + pace.torque / pace.inertia * time * time / 2;
      const Transform& transform = yard.world.get<Transform>(entity);
      EXPECT_THAT(transform.position, is_float_near(vector_of(expected, "pos", place)));
      EXPECT_NEAR(transform.rotation,
                  expected.value("rotation", angle - 2 * std::numbers::pi * std::floor(angle / 2 / std::numbers::pi)),
                  1e-6);
      EXPECT_THAT(transform.scale, is_float_near(vector_of(expected, "scale")));
      EXPECT_THAT(yard.velocity(entity), is_float_near(vector_of(expected, "vel")));
      EXPECT_NEAR(yard.world.get<Motion>(entity).angular_velocity, expected["angularVelocity"].get<double>(), 1e-6);
    }
  }
}

template <class List>
void expect_contacts(const Yard& yard, const std::map<std::string, Entity>& entities, const json& events,
                     const char* kind) {
  for (const auto& [name, entity] : entities) {
    const std::vector<Contact> contacts = yard.contacts<List>(entity);
    std::size_t count = 0;
    for (const json& event : events) {
      if (event["event"] != kind || event["self"] != name) continue;
      ++count;
      const auto contact = std::ranges::find(contacts, entities.at(event["other"]), &Contact::other);
      ASSERT_NE(contact, contacts.end()) << event;
      EXPECT_EQ((std::array{"Left", "Right", "Top", "Bottom"}.at(std::size_t(contact->side))),
                event["side"].get<std::string>());
      if (event.contains("intersection"))
        EXPECT_THAT(contact->intersection, is_float_near(vector_of(event, "intersection")));
    }
    EXPECT_EQ(contacts.size(), count) << kind << " of " << name;
  }
}

TEST(CollisionTrace, MatchesExcalibur) {
  const json cases = trace_cases("collision.json");
  ASSERT_FALSE(cases.empty());
  for (const json& recorded : cases) {
    SCOPED_TRACE(recorded["name"]);
    const json& input = recorded["input"];
    Yard yard(vector_of(input, "gravity"));
    std::map<std::string, Entity> entities;
    for (const json& body : input["bodies"]) entities[body["id"]] = create_recorded(yard.world, body);
    for (const json& expected : recorded["output"]) {
      SCOPED_TRACE(expected["step"]);
      for (const json& change : input["script"]) {
        if (change["beforeStep"] != expected["step"]) continue;
        const Entity entity = entities.at(change["id"]);
        // Excalibur's actor outlives its removal, and still hears of it.
        if (change.value("remove", false)) {
          yard.world.remove<Collider>(entity);
          yard.world.write<Motion>(entity).acceleration = {};
        }
        yard.world.write<Transform>(entity).position = vector_of(change, "pos", yard.position(entity));
        yard.world.write<Motion>(entity).velocity = vector_of(change, "vel", yard.velocity(entity));
      }
      bool has_looked = false;
      const auto look = [&] {
        has_looked = true;
        expect_contacts<PreCollisions>(yard, entities, expected["events"], "precollision");
        expect_contacts<PostCollisions>(yard, entities, expected["events"], "postcollision");
        expect_contacts<CollisionStarts>(yard, entities, expected["events"], "collisionstart");
        expect_contacts<CollisionEnds>(yard, entities, expected["events"], "collisionend");
      };
      yard.run(1, look, Seconds{input["dtMs"].get<double>() / 1000});
      EXPECT_TRUE(has_looked);
      for (const auto& [name, body] : expected["bodies"].items()) {
        EXPECT_THAT(yard.position(entities.at(name)), is_float_near(vector_of(body, "pos")));
        EXPECT_THAT(yard.velocity(entities.at(name)), is_float_near(vector_of(body, "vel")));
        EXPECT_EQ(yard.sleeps(entities.at(name)), body["sleeping"].get<bool>());
      }
    }
  }
}

}  // namespace
}  // namespace mayfly
