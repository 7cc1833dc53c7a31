#include "json/world_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <player.mayfly.h>

#include "mayfly/reactive/standard.h"

namespace mayfly::test {
namespace {

using namespace std::string_literals;
using game::Player;
using ::testing::StartsWith;

class WorldFile : public ::testing::Test {
 protected:
  using Entities = std::vector<std::pair<std::uint64_t, detail::ComponentBytes>>;

  /// The error, or nothing.
  std::string read(const std::string& text) {
    spawned.clear();
    const Result<> outcome = read_world(codec, "w.json", text, [&](std::uint64_t id, detail::ComponentBytes bytes) {
      spawned.emplace_back(id, std::move(bytes));
      return id != 666 ? Result<>{} : Error{ErrorCode::InvalidArgument, "the server will not have it"};
    });
    return outcome ? "" : outcome.error().message;
  }

  /// `entity` is on line 3, after a sound one.
  static std::string world_with(const std::string& entity) {
    return "{\"entities\": [\n{\"id\": 1},\n" + entity + "\n]}\n";
  }

  detail::JsonCodec codec{detail::SchemaAccess::model(game::schema())->with_position_precision(0.01)};
  Entities spawned;
};

TEST_F(WorldFile, EntitiesComeByAscendingIdAndThenThoseWithNone) {
  ASSERT_EQ(read(R"({"entities": [
      {"components": {"game.Player": {"health": 1}}},
      {"id": 9007199254740993, "components": {"game.Player": {"name": "Ada"}, "mayfly.Position": {"x": 2}}},
      {"components": {"game.Player": {}}},
      {"id": 3.0},
      {"id": "9007199254740992"}]})"),
            "");

  EXPECT_EQ(spawned, (Entities{{3, {}},
                               {9007199254740992, {}},
                               {9007199254740993, make_template(Player{.name = "Ada"}, Position{.x = 2}).components},
                               {0, make_template(Player{.health = 1}).components},
                               {0, make_template(Player{}).components}}));
}

TEST_F(WorldFile, AnIdMayHaveAnExponent) {
  ASSERT_EQ(read(R"({"entities": [{"id": 1e2}, {"id": "2e2"}, {"id": "3.00e2"}]})"), "");

  EXPECT_EQ(spawned, (Entities{{100, {}}, {200, {}}, {300, {}}}));
  EXPECT_EQ(read(world_with(R"({"id": 1e16})")),
            "w.json:3:8: entities[1]: id: expected a whole number from 1 to 9007199254740991, but found 1e16");
}

TEST_F(WorldFile, AMistakeInAnEntityNamesThePlaceTheFieldAndTheCauseAndSpawnsNothing) {
  const std::string an_id = "id: expected a whole number from 1 to 18446744073709551615, but found ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"id": 1})", "3:8: entity 1: id: the entity on line 2 has it too"},
      {R"({"id": 0})", "3:8: entities[1]: " + an_id + "0"},
      {R"({"id": -2})", "3:8: entities[1]: " + an_id + "-2"},
      {R"({"id": 2.5})", "3:8: entities[1]: " + an_id + "2.5"},
      {R"({"id": 18446744073709551616})", "3:8: entities[1]: " + an_id + "18446744073709551616"},
      {R"({"id": 9007199254740992.0})",
       "3:8: entities[1]: id: expected a whole number from 1 to 9007199254740991, but found 9007199254740992.0"},
      {R"({"id": 2, "id": 3})", "3:11: entity 2: id: the key appears twice"},
      {R"({"id": 2, "component": {}})", "3:11: entity 2: component: no such key; the keys here are id, components"},
      {"7", "3:1: entities[1]: expected an object, but found 7"},
      {R"({"components": []})", "3:16: entities[1]: expected an object with components by name, but found []"},
      {R"({"components": {"Player": {}}, "id": 2})",
       "3:17: entity 2: the schema has no component 'Player'; did you mean game.Player?"},
      {R"({"components": {"game.Player": {}, "game.Player": {}}})",
       "3:36: entities[1]: game.Player: the key appears twice"},
      {R"({"components": {"mayfly.Position": {"w": 1}}})",
       "3:37: entities[1]: mayfly.Position.w: no such field; mayfly.Position has x, y, z"},
      {R"({"components": {"game.Player": {"name": "Zoë", "health": 3e9}}})",
       "3:58: entities[1]: game.Player.health: expected a whole number from -2147483648 to 2147483647, but found 3e9"},
      {R"({"components": {"mayfly.Position": {"x": 1e20}}})",
       "3:42: entities[1]: mayfly.Position.x: expected a number within 2^52 steps of 0 at the field's precision, "
       "but found 1e20"},
      {R"({"components": {"game.Player": {"velocity": {"y": "NaN"}}}})",
       "3:51: entities[1]: game.Player.velocity.y: expected a number within 2^52 steps of 0 at the field's precision, "
       "but found \"NaN\""}};
  for (const auto& [entity, message] : cases) {
    EXPECT_EQ(read(world_with(entity)), "w.json:" + message);
    EXPECT_EQ(spawned, Entities{}) << entity;
  }
}

TEST_F(WorldFile, AFileThatIsNotAWorldIsRefusedAtItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "1:1: the file is empty"},
      {"\xEF\xBB\xBF \r\n", "1:1: the file is empty"},
      {"\xFF\xFE{\0}\0"s, "1:1: this is UTF-16"},
      {"\0{\0}"s, "1:1: this is UTF-16"},
      {"[]", R"(1:1: expected {"entities": [...]}, but found [])"},
      {R"({"entity": []})", "1:2: entity: no such key"},
      {R"({"entities": {}})", "1:14: entities: expected a list"},
      {R"({"entities": [], "entities": [{}]})", "1:18: entities: the key appears twice"},
      {world_with("{}") + "junk", "5:1: not valid JSON: invalid literal; expected end of input"},
      {world_with("{}") + "\0junk"s, "5:1: not valid JSON: unexpected NUL"},
      {world_with("{},"), "4:1: not valid JSON: unexpected ']'"},
      {world_with("// A note."), "3:1: not valid JSON"},
      {world_with("{\"id\": \"\xE9\"}"), "3:10: not valid JSON: invalid string: ill-formed UTF-8 byte"},
      {world_with(R"({"id": 1e999})"), "3:12: not valid JSON: number overflow"},
      {R"({"entities": [{"id": 1})", "1:24: not valid JSON: unexpected end of input"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(read(text), StartsWith("w.json:" + message));
    EXPECT_EQ(spawned, Entities{}) << text;
  }
}

TEST_F(WorldFile, AByteOrderMarkAndCrlfChangeNothing) {
  const auto as_windows_saves = [](const std::string& text) {
    std::string saved = "\xEF\xBB\xBF";
    for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    return saved;
  };
  for (const std::string& text : {world_with(R"({"components": {"game.Player": {"name": "Zoë"}}})"),
                                  world_with(R"({"id": 1})"), R"({"entities": 5})"s, R"({"entities" [])"s}) {
    const std::string message = read(text);
    const Entities entities = spawned;

    EXPECT_EQ(read(as_windows_saves(text)), message);
    EXPECT_EQ(spawned, entities);
  }
}

TEST_F(WorldFile, ARefusalToSpawnIsPlacedToo) {
  EXPECT_EQ(read(world_with(R"({"id": 666})")), "w.json:3:8: entity 666: the server will not have it");
}

// Anything quadratic in the entities, or in the keys of a map, would run into the test's time limit.
TEST_F(WorldFile, ALargeOneLoads) {
  constexpr std::size_t count = 200'000;
  std::string text = R"({"entities": [{"components": {"game.Player": {"slots": {"0": {})";
  for (std::size_t key = 1; key < count; ++key) text += ", \"" + std::to_string(key) + "\": {}";
  text += "}}}}";
  for (std::size_t id = count; id > 0; --id) text += ",\n{\"id\": " + std::to_string(1000 + id) + "}";

  ASSERT_EQ(read(text + "]}"), "");

  ASSERT_EQ(spawned.size(), count + 1);
  EXPECT_EQ(spawned.front().first, 1001U);
  EXPECT_EQ(decode<Player>(spawned.back().second.at(1001))->slots.size(), count);
}

}  // namespace
}  // namespace mayfly::test
