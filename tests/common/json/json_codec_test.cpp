#include "json/json_codec.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <player.mayfly.h>

#include <cmath>

#include "common/schema/random_input.h"
#include "json/json_document.h"
#include "json/schema_files.h"
#include "mayfly/reactive/standard.h"
#include "mayfly/schema/codec.h"
#include "support/scratch_folder.h"

namespace mayfly::test {
namespace {

using detail::Json;
using detail::parse_json;
using detail::to_text;
using everything::Scalars;
using game::Player;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class JsonCodec : public ::testing::Test {
 protected:
  std::string bytes_of(const std::string& type, const std::string& json) const {
    return parse_json(json).read(
        [&](const Json& value) { return codec.read(*codec.model().find_message(type), value); });
  }

  std::string text_of(const std::string& type, const std::string& bytes) const {
    const Result<Json> value = codec.write(*codec.model().find_message(type), bytes);
    return value ? to_text(*value) : "error: " + value.error().message;
  }

  /// The explanation, and the rest of the text from the place that it gives.
  std::pair<std::string, std::string> mistake(const std::string& type, const std::string& json) const {
    try {
      return {"accepted as " + text_of(type, bytes_of(type, json)), ""};
    } catch (const detail::JsonError& error) {
      return {error.explain(), json.substr(error.offset())};
    }
  }

  detail::JsonCodec codec{detail::SchemaAccess::model(game::schema())};
};

TEST_F(JsonCodec, AnyValueSurvivesARoundTrip) {
  for (const std::uint32_t seed : seeds(100)) {
    Random random(seed);
    for (const std::string type : {"everything.Scalars", "everything.Lists", "everything.Maps", "everything.Optionals",
                                   "everything.Tree", "everything.Ping", "game.Player"}) {
      const std::string bytes = random_message(type, random);
      const std::string text = text_of(type, bytes);
      ASSERT_TRUE(std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; })) << text;

      std::string again;
      ASSERT_NO_THROW(again = bytes_of(type, text)) << mistake(type, text).first;
      // JSON has only one NaN.
      ASSERT_EQ(text_of(type, again), text);
      ASSERT_TRUE(again == bytes || text.find("NaN") != std::string::npos) << text;
    }
  }
}

TEST_F(JsonCodec, AnyBytesGiveJsonOrAnError) {
  int shown = 0;
  for (const std::uint32_t seed : seeds(200)) {
    Random random(seed);
    // A random Any or Timestamp is seldom one that can be shown, so this finds both outcomes.
    const std::string bytes = random_everything(random);
    for (const std::string& input : {bytes, random.mutate(bytes)}) {
      const Result<Json> value = codec.write(*codec.model().find_component(1000), input);
      if (!value) continue;
      ++shown;
      ASSERT_EQ(to_text(parse_json(to_text(*value)).root), to_text(*value));
    }
  }
  EXPECT_GT(shown, std::ssize(seeds(200)) / 20);
}

TEST_F(JsonCodec, ReadsBothSpellingsOfNamesAndNumbersExactly) {
  const Scalars value = decode<Scalars>(bytes_of("everything.Scalars", R"({
      "aUint64": 18446744073709551615, "a_int64": -9223372036854775807, "a_sint64": "9007199254740993",
      "a_int32": 1e3, "a_double": -0, "a_float": "-Infinity", "mood": "ANGRY", "a_string": null})"))
                            .value();

  EXPECT_EQ(value.a_uint64, UINT64_MAX);
  EXPECT_EQ(value.a_int64, -INT64_MAX);
  EXPECT_EQ(value.a_sint64, 9007199254740993);
  EXPECT_EQ(value.a_int32, 1000);
  EXPECT_TRUE(std::signbit(value.a_double));
  EXPECT_EQ(value.a_float, -INFINITY);
  EXPECT_EQ(value.mood, everything::Mood::ANGRY);
}

TEST_F(JsonCodec, AnIntegerMayHaveAnExponentOrAZeroFraction) {
  for (const std::string field : {"a_int32", "a_uint32", "a_int64", "a_uint64", "a_sint64"}) {
    const auto with = [&field](const std::string& value) { return "{\"" + field + "\": " + value + "}"; };
    for (const std::string value : {"1e2", R"("1e2")", "100.0", R"("100.0")", R"("0.1E+3")", R"("1000e-1")"})
      EXPECT_EQ(bytes_of("everything.Scalars", with(value)), bytes_of("everything.Scalars", with("100"))) << value;
    for (const std::string value : {R"("1.5")", R"("1e-2")", R"("1e20")", R"("1e")", R"("1e2 ")", R"("1e2, 3")"})
      EXPECT_THAT(mistake("everything.Scalars", with(value)).first, StartsWith(field + ": expected ")) << value;
  }
  EXPECT_EQ(decode<Scalars>(bytes_of("everything.Scalars", R"({"a_int64": "-9e15"})"))->a_int64,
            -9'000'000'000'000'000);
  EXPECT_THAT(mistake("everything.Scalars", R"({"a_int64": "9007199254740993e0"})").first, HasSubstr("plain digits"));
  EXPECT_THAT(text_of("everything.WellKnown", bytes_of("everything.WellKnown", R"({"maybe_number": "1e2"})")),
              HasSubstr(R"("maybe_number": "100")"));
  EXPECT_EQ(bytes_of("google.protobuf.Int64Value", R"("1e2")"), bytes_of("google.protobuf.Int64Value", "100"));
}

TEST_F(JsonCodec, ANullValueIsKept) {
  ScratchFolder folder;
  const detail::JsonCodec nulls(detail::load_schema({{folder.write_proto("nulls.proto", R"(
      import 'google/protobuf/struct.proto';
      message Nulls {
        option (mayfly.component).id = 1000;
        optional google.protobuf.NullValue maybe = 1;
        repeated google.protobuf.NullValue list = 2;
        map<string, google.protobuf.NullValue> named = 3;
        oneof pick { google.protobuf.NullValue none = 4; int32 number = 5; }
      })")}}).value());
  const auto read_and_print = [&nulls](const std::string& text) {
    const detail::ComponentType& type = *nulls.model().find_component(1000);
    return to_text(nulls.write(type, nulls.read(type, parse_json(text).root)).value());
  };
  const std::string all = R"({"maybe": null, "list": [null, null], "named": {"a": null}, "none": null})";

  EXPECT_EQ(read_and_print(all), all);
  EXPECT_EQ(read_and_print(R"({"maybe": 0, "list": [0, "NULL_VALUE"], "named": {"a": 0}, "none": "NULL_VALUE"})"), all);
  EXPECT_EQ(read_and_print(R"({"list": null, "named": null, "number": null})"), R"({"list": [], "named": {}})");
  for (const std::string text : {R"({"none": null, "number": 1})", R"({"number": 1, "none": null})"})
    EXPECT_EQ(read_and_print(text), R"({"list": [], "named": {}, "number": 1})");
}

TEST_F(JsonCodec, NumbersArePrintedAsTheyWereWritten) {
  const std::string text = R"([-0, 0, 0.700, 1E+2, -9223372036854775808, 18446744073709551616, {"a": 1, "a": 2}])";

  EXPECT_EQ(to_text(parse_json(text).root), text);
}

TEST_F(JsonCodec, RefusesAScalarThatDoesNotFitAndPointsAtIt) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases{
      {"a_int32", {"2147483648", "-2147483649", "1.5", R"("abc")", R"("")", R"(" 1")", "true", "[1]", "{}", "1e10"}},
      {"a_uint32", {"-1", "4294967296", R"("-1")"}},
      {"a_int64", {"9223372036854775808", "-9223372036854775809", "9007199254740993.0", "1e19"}},
      {"a_uint64", {"18446744073709551616", R"("18446744073709551616")", "-1", "0.5"}},
      {"a_float", {"1e39", R"("1e39")", R"("1,5")", R"("nan")", "false"}},
      {"a_double", {R"("1e999")", R"("x")"}},
      {"a_bool", {"1", R"("true")"}},
      {"a_string", {"5", "[]"}},
      {"a_bytes", {R"("not base64!")"}},
      {"mood", {R"("HAPPY")", "4294967296", "1.5", "true"}}};
  for (const auto& [field, values] : cases) {
    for (const std::string& value : values) {
      const auto [cause, rest] = mistake("everything.Scalars", R"({"a_sint32": 1, ")" + field + "\": " + value + "}");
      EXPECT_THAT(cause, StartsWith(field + ": expected ")) << value;
      EXPECT_THAT(cause, HasSubstr(", but found " + value));
      EXPECT_EQ(rest, value + "}");
    }
  }
}

TEST_F(JsonCodec, AMistakeNamesItsPathAndCause) {
  const std::vector<std::array<std::string, 3>> cases{
      {R"({"lists": {"messages": [{}, {"mood": "SAD"}]}})",
       R"(lists.messages[1].mood: expected one of CALM, ANGRY, CROSS, LOWEST, but found "SAD")", R"("SAD")"},
      {R"({"lists": {"of_int32": 1}})", "lists.of_int32: expected a list, but found 1", "1}"},
      {R"({"lists": {"of_bool": [true, null]}})", "lists.of_bool[1]: expected true or false, but found null", "null"},
      {R"({"nested": {"sort": 1}})", "nested.sort: no such field; everything.Everything.Nested has kind", R"("sort")"},
      {R"({"well_known": {}, "wellKnown": {}})", "wellKnown: the field appears twice", R"("wellKnown")"},
      {R"({"word": "a", "number": 1})", "number: it shares a oneof with word, which is set too", R"("number")"},
      {R"({"maps": {"by_int32": {"1": 1, "01": 2}}})", "maps.by_int32[01]: the key appears twice", R"("01")"},
      {R"({"maps": {"by_bool": {"yes": {}}}})", "maps.by_bool[yes]: the key must be true or false", R"("yes")"},
      {R"({"maps": {"by_int64": {"1": "x"}}})",
       R"(maps.by_int64[1]: expected a number from -3.4e38 to 3.4e38, but found "x")", R"("x")"},
      {R"({"tree": []})", "tree: expected an object with the fields of everything.Tree, but found []", "[]"},
      {R"({"well_known": {"duration": "5"}})",
       R"(well_known.duration: expected a duration such as "1.5s", but found "5")", R"("5")"},
      {R"({"well_known": {"json": {"a": 1, "a": 2}}})", "well_known.json.a: the key appears twice", R"("a": 2)"},
      {R"({"\u001b[2J": 1})", R"(\x1b[2J: no such field)", R"("\u001b)"}};
  for (const auto& [json, expected, place] : cases) {
    const auto [cause, rest] = mistake("everything.Everything", json);
    EXPECT_THAT(cause, StartsWith(expected));
    EXPECT_THAT(rest, StartsWith(place));
  }
}

TEST_F(JsonCodec, WellKnownTypesHaveTheirOwnForms) {
  const std::string text =
      R"({"any": {"@type": "type.googleapis.com/game.Item", "count": 2, "weight": 0}, "duration": "1.500s", )"
      R"("json": {"a": [1, null]}, "time": "2030-01-31T12:00:00Z", "maybe_number": "0", "wrapped": [1.5]})";

  EXPECT_EQ(text_of("everything.WellKnown", bytes_of("everything.WellKnown", text)), text);
  EXPECT_THAT(text_of("everything.WellKnown", encode(everything::WellKnown{.time = {.seconds = INT64_MAX}}).value()),
              StartsWith("error: "));
}

TEST_F(JsonCodec, AnAnyIsBoundedAndItsTypeIsNotLogged) {
  protobuf::Any any;
  for (int level = 0; level < 5000; ++level) any = {"type.googleapis.com/google.protobuf.Any", encode(any).value()};
  EXPECT_THAT(text_of("google.protobuf.Any", encode(any).value()), HasSubstr("nested too deeply"));

  ::testing::internal::CaptureStderr();
  EXPECT_EQ(text_of("google.protobuf.Any", encode(protobuf::Any{"\x1b[2J"}).value()), R"({"@type": "\u001b[2J"})");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST_F(JsonCodec, NestingIsBounded) {
  const auto nested = [](int depth) {
    std::string json;
    for (int level = 0; level < depth; ++level) json += R"({"next": )";
    return json + "{}" + std::string(static_cast<std::size_t>(depth), '}');
  };

  EXPECT_THAT(mistake("everything.Tree", nested(60)).first, StartsWith("accepted as {"));
  EXPECT_EQ(mistake("everything.Tree", nested(70)).first, "the value is nested too deeply");
  EXPECT_EQ(mistake("everything.Tree", nested(100'000)).first, "the value is nested too deeply");
}

TEST_F(JsonCodec, ATemplateHasItsComponentsByName) {
  const std::string text =
      R"({"components": {"mayfly.Position": {"x": 1, "y": 0, "z": 0}, "mayfly.Metadata": {"type": "", "name": "a"}}})";
  const EntityTemplate expected = make_template(Position{.x = 1}, Metadata{.name = "a"});

  EXPECT_EQ(bytes_of("mayfly.EntityTemplate", text), encode(expected).value());
  EXPECT_EQ(text_of("mayfly.QueryEntitiesResponse", encode(QueryEntitiesResponse{1, {{7, expected}}}).value()),
            R"({"count": "1", "entities": {"7": )" + text + "}}");
}

TEST_F(JsonCodec, ATemplateWithAnUnknownComponentKeepsItsBytes) {
  const std::string bytes = encode(EntityTemplate{{{5000, "abc"}}}).value();
  const std::string text = R"({"components": {"5000": "YWJj"}})";

  EXPECT_EQ(text_of("mayfly.EntityTemplate", bytes), text);
  EXPECT_EQ(bytes_of("mayfly.EntityTemplate", text), bytes);
}

TEST_F(JsonCodec, ANameStandsForAComponentsId) {
  EXPECT_EQ(bytes_of("mayfly.InterestQuery",
                     R"({"for_writer_of": "game.Player", "components": ["mayfly.Position", 2, "3"]})"),
            encode(InterestQuery{.for_writer_of = 1001, .components = {1, 2, 3}}).value());
  EXPECT_EQ(bytes_of("mayfly.Access", R"({"components": {"game.Player": {"write": {}}}})"),
            encode(Access{.components = {{1001, {.write = Rule{}}}}}).value());
  EXPECT_EQ(mistake("mayfly.Constraint", R"({"components": ["player"]})").first,
            "components[0]: the schema has no component 'player'; did you mean game.Player?");
  EXPECT_EQ(mistake("mayfly.Constraint", R"({"components": [1001, 4242]})").first,
            "components[1]: the schema has no component 4242");
  EXPECT_THAT(mistake("mayfly.Access", R"({"components": {"4242": {}}})").first,
              ::testing::HasSubstr("no component 4242"));
}

TEST_F(JsonCodec, AComponentShowsItsPlainMessagesEvenWhenTheyAreDefault) {
  const Json value = codec.write(*codec.model().find_component(1001), encode(Player{.health = 1}).value()).value();

  EXPECT_EQ(to_text(value.at("velocity")), R"({"x": 0, "y": 0, "z": 0})");
  EXPECT_FALSE(value.contains("team"));
}

}  // namespace
}  // namespace mayfly::test
