#include "schema/model.h"

#include <gmock/gmock.h>
#include <google/protobuf/descriptor.pb.h>
#include <gtest/gtest.h>
#include <player.mayfly.h>

#include "mayfly/core/usage_error.h"
#include "random_input.h"
#include "schema/compatibility.h"
#include "schema_text.h"
#include "support/seeds.h"

namespace mayfly::test {
namespace {

using detail::SchemaModel;
using google::protobuf::DescriptorProto;
using google::protobuf::FileDescriptorSet;
using testing::HasSubstr;
using Sentences = std::vector<std::string>;

std::string component(const std::string& fields) {
  return "message Health { option (mayfly.component).id = 1001; " + fields + " }";
}

Sentences conflicts(const std::string& server, const std::string& client) {
  return find_conflicts(*model_of(server), *model_of(client));
}

std::string refusal(std::string_view descriptors) {
  const auto model = SchemaModel::parse(descriptors);
  if (model) return "accepted";
  EXPECT_EQ(model.error().code, ErrorCode::InvalidSchema);
  return model.error().message;
}

/// The refusal of a sound schema after `edit`, which is given the whole set and its message Health.
template <class Edit>
std::string refusal_after(Edit edit) {
  FileDescriptorSet set;
  EXPECT_TRUE(set.ParseFromString(descriptors_of(component("int32 current = 1; map<int32, int32> buffs = 2;"))));
  edit(set, *set.mutable_file(1)->mutable_message_type(0));
  return refusal(set.SerializePartialAsString());
}

/// Messages M0 to M<count>, each of which has `fields` of the next.
std::string chain(int count, int fields) {
  std::string text;
  for (int index = 0; index < count; ++index) {
    text += "message M" + std::to_string(index) + " {";
    for (int field = 1; field <= fields; ++field) {
      text += " M" + std::to_string(index + 1) + " f" + std::to_string(field) + " = " + std::to_string(field) + ";";
    }
    text += " }\n";
  }
  return text + "message M" + std::to_string(count) + " { int32 leaf = 1; }";
}

TEST(Model, FindsComponentsEventsAndCommandsById) {
  const auto model = model_of(component("") + R"(
      message Healed { option (mayfly.event) = { id: 2, of: "Health" }; }
      message Moved { option (mayfly.event).id = 2; option (mayfly.event).of = "mayfly.Position"; }
      service Commands {
        rpc Heal(Healed) returns (Moved) { option (mayfly.command) = { id: 2, of: ".game.Health" }; }
        rpc Join(Healed) returns (Moved) { option (mayfly.command) = { id: 2 }; }
      })");

  EXPECT_EQ(model->components().back().name, "game.Health");
  EXPECT_EQ(model->find_component(1001)->index, model->components().size() - 1);
  EXPECT_EQ(model->find_event(1001, 2)->name, "game.Healed");
  EXPECT_EQ(model->find_event(1, 2)->name, "game.Moved");
  EXPECT_EQ(model->find_command(1001, 2)->name, "game.Commands.Heal");
  EXPECT_EQ(model->find_command(0, 2)->name, "game.Commands.Join");
  EXPECT_EQ(model->find_component(1002), nullptr);
  EXPECT_EQ(model->find_event(1001, 1), nullptr);
  EXPECT_EQ(model->find_command(1002, 2), nullptr);
}

TEST(Model, PlainScalarsAreColumnsAndTheRestAreBlobs) {
  const auto model = model_of(component(R"(
      mayfly.Vec3 at = 3 [(mayfly.field).precision = 0.5];
      oneof cause { int32 fall = 5; string foe = 2; }
      bool alive = 1;
      optional int32 team = 4;)"));
  const detail::ComponentType& health = *model->find_component(1001);

  ASSERT_EQ(health.columns.size(), 4U);
  EXPECT_EQ(health.columns[0].path, std::vector{1U});
  EXPECT_EQ(health.columns[3].path, (std::vector{3U, 3U}));
  EXPECT_EQ(health.columns[3].precision, 0.5);
  ASSERT_EQ(health.blobs.size(), 2U);
  EXPECT_EQ(health.blobs[0].numbers, (std::vector{2U, 5U}));
  EXPECT_EQ(health.blobs[1].numbers, std::vector{4U});
}

TEST(Model, ServerCommandIdsFromAMillionAreReserved) {
  const auto with = [](const std::string& option) {
    return refusal(descriptors_of(component("") + "service S { rpc Go(Health) returns (Health) {" +
                                  " option (mayfly.command) = { " + option + " }; } }"));
  };

  EXPECT_EQ(with("id: 999999"), "accepted");
  EXPECT_EQ(with("id: 1000000, of: 'Health'"), "accepted");
  EXPECT_EQ(with("id: 1000000"),
            "game.proto: game.S.Go has command id 1000000, but ids from 1000000 are reserved for Mayfly");
  EXPECT_EQ(model_of("")->find_command(0, 1'000'001)->name, "mayfly.WorldCommands.CreateEntity");
}

TEST(Model, MisuseThrows) {
  EXPECT_THROW(detail::SchemaAccess::make("not descriptors", {}), UsageError);
  EXPECT_THROW(std::ignore = model_of("")->with_position_precision(-1), UsageError);
}

TEST(Conflicts, RenamingAddingAndRemovingAreCompatible) {
  const std::string before = "enum Kind { A = 0; B = 1; }" + component(R"(
      int32 current = 1; Kind kind = 2; string gone = 3; oneof cause { int32 fall = 5; } Health next = 7;)") +
                             R"(
      message Hit { option (mayfly.event) = { id: 1, of: "Health" }; })";
  const std::string after = R"(
      enum Sort { X = 0; Z = 2; }
      message Life {
        option (mayfly.component).id = 1001;
        int32 now = 1; Sort sort = 2; bytes added = 4; oneof why { int32 drop = 5; bool age = 6; } Life then = 7;
      }
      message Mana { option (mayfly.component).id = 1002; }
      service S { rpc Heal(Mana) returns (Mana) { option (mayfly.command) = { id: 1, of: "Life" }; } })";

  EXPECT_EQ(conflicts(before, after), Sentences{});
  EXPECT_EQ(conflicts(after, before), Sentences{});
}

TEST(Conflicts, AReusedNumberNamesTheTypeAndTheField) {
  const auto with = [](const std::string& type) {
    return conflicts(component("int32 old = 1;"), component(type + " current = 1;"));
  };
  const std::string start = "game.Health field 1 (current) is int32 on the server but ";
  for (const std::string type :
       {"float", "sint32", "int64", "repeated int32", "optional int32", "map<bool, int32>", "mayfly.Vec3"}) {
    EXPECT_EQ(with(type), Sentences{start + type + " here"});
  }
  EXPECT_EQ(conflicts(component("map<int32, bool> m = 1;"), component("map<string, bool> m = 1;")),
            Sentences{"game.Health field 1 (m) is map<int32, bool> on the server but map<string, bool> here"});
}

TEST(Conflicts, AreFoundInNestedMessagesEventsAndCommands) {
  const auto version = [](const std::string& type) {
    std::string text = component("map<int32, Part> parts = 1;");
    for (const char* name : {"Part", "Ask", "Answer", "Hello", "Unused"}) {
      text += "message " + std::string(name) + " { " + type + " x = 1; }";
    }
    return text + "message Hit { " + type + R"( x = 1; option (mayfly.event) = { id: 1, of: "Health" }; }
        service S {
          rpc Heal(Ask) returns (Answer) { option (mayfly.command) = { id: 1, of: "Health" }; }
          rpc Join(Hello) returns (Hello) { option (mayfly.command) = { id: 1 }; }
        })";
  };
  Sentences expected;
  for (const std::string name : {"Hit", "Ask", "Answer", "Hello", "Part"}) {
    expected.push_back("game." + name + " field 1 (x) is bytes on the server but string here");
  }

  EXPECT_EQ(conflicts(version("bytes"), version("string")), expected);
}

TEST(Conflicts, TwoCasesMustShareAOneofOnBothSidesOrNeither) {
  const std::string together = component("oneof o { int32 a = 1; int32 b = 2; }");
  const std::string apart = component("oneof o { int32 a = 1; } oneof p { int32 b = 2; }");

  EXPECT_EQ(conflicts(together, apart),
            Sentences{"game.Health field 2 (b) shares a oneof with a on the server but not here"});
  EXPECT_EQ(conflicts(apart, together),
            Sentences{"game.Health field 2 (b) shares a oneof with a here but not on the server"});
}

TEST(Conflicts, AFieldThatClosesACycleChangesTheOthersInIt) {
  EXPECT_EQ(conflicts(component("Part part = 1;") + "message Part {}",
                      component("Part part = 1;") + "message Part { Health owner = 1; }"),
            Sentences{"game.Health field 1 (part) is game.Part on the server but recursive game.Part here"});
}

TEST(HostileDescriptors, BrokenFilesAreRefused) {
  using Set = FileDescriptorSet;
  EXPECT_EQ(refusal_after([](Set&, DescriptorProto&) {}), "accepted");
  EXPECT_THAT(refusal("\xFF\xFF"), HasSubstr("not a FileDescriptorSet"));
  EXPECT_THAT(refusal_after([](Set& set, auto&) { set.mutable_file(1)->set_syntax("proto2"); }), HasSubstr("proto3"));
  EXPECT_THAT(refusal_after([](Set& set, auto&) { *set.add_file() = set.file(1); }), HasSubstr("appears twice"));
  EXPECT_THAT(refusal_after([](Set& set, auto&) { set.mutable_file(1)->add_dependency("lost.proto"); }),
              HasSubstr("lost.proto"));
  EXPECT_THAT(refusal_after([](Set& set, auto&) { set.mutable_file(1)->add_public_dependency(9); }),
              HasSubstr("public dependency"));
}

TEST(HostileDescriptors, BrokenMessagesAreRefused) {
  using Message = DescriptorProto;
  EXPECT_THAT(refusal_after([](auto&, Message& health) { health.mutable_field(0)->set_number(-1); }),
              HasSubstr("game.Health.current"));
  EXPECT_THAT(refusal_after([](auto&, Message& health) { health.mutable_field(0)->set_oneof_index(3); }),
              HasSubstr("game.Health.current"));
  EXPECT_THAT(refusal_after([](auto&, Message& health) { health.mutable_field(1)->set_type_name(".game.Lost"); }),
              HasSubstr("game.Lost"));
  EXPECT_THAT(refusal_after([](auto&, Message& health) { health.mutable_nested_type(0)->clear_field(); }),
              HasSubstr("game.Health.buffs"));
  EXPECT_THAT(refusal_after([](auto&, Message& health) { health.mutable_options()->add_uninterpreted_option(); }),
              HasSubstr("not interpreted"));
}

TEST(HostileDescriptors, SizesAreBounded) {
  EXPECT_THAT(refusal(std::string((4U << 20U) + 1, 'x')), HasSubstr("4 MiB"));
  EXPECT_THAT(refusal_after([](FileDescriptorSet& set, auto&) {
                while (set.file_size() <= 1024) set.add_file();
              }),
              HasSubstr("1024 files"));
  EXPECT_THAT(refusal_after([](auto&, DescriptorProto& health) { health.set_name(std::string(1024, 'a')); }),
              HasSubstr("longer than 1024"));
  EXPECT_THAT(refusal_after([](auto&, DescriptorProto& health) {
                DescriptorProto* inner = &health;
                for (int depth = 0; depth < 200; ++depth) inner = inner->add_nested_type();
              }),
              HasSubstr("not a FileDescriptorSet"));
}

TEST(HostileDescriptors, FlatteningIsBounded) {
  EXPECT_EQ(refusal(descriptors_of(component("M0 m = 1;") + chain(63, 1))), "accepted");
  EXPECT_THAT(refusal(descriptors_of(component("M0 m = 1;") + chain(64, 1))), HasSubstr("more than 64 messages"));
  EXPECT_THAT(refusal(descriptors_of(component("M0 m = 1;") + chain(40, 2))), HasSubstr("131072 flattened fields"));
}

TEST(HostileDescriptors, ALongChainOfMessagesDoesNotOverflowTheStack) {
  const auto model = model_of(component("repeated M0 m = 1;") + chain(20'000, 1));

  EXPECT_EQ(find_conflicts(*model, *model), Sentences{});
}

// Protobuf compares every range with every other, which would outlast the test's time limit here.
TEST(HostileDescriptors, RangesOfNumbersDoNotTakeQuadraticTime) {
  const auto overlap = [](auto& ranges) {
    while (ranges.size() < 100'000) {
      auto& range = *ranges.Add();
      range.set_start(10);
      range.set_end(20);
    }
  };
  EXPECT_EQ(refusal_after([&](auto&, DescriptorProto& health) {
              overlap(*health.mutable_reserved_range());
              auto& kind = *health.add_enum_type();
              kind.set_name("Kind");
              kind.add_value()->set_name("NONE");
              overlap(*kind.mutable_reserved_range());
            }),
            "accepted");
  EXPECT_THAT(refusal_after([&](auto&, DescriptorProto& health) { overlap(*health.mutable_extension_range()); }),
              HasSubstr("extension range"));
}

TEST(HostileDescriptors, MutatedOnesGiveAnErrorOrAModelThatAgreesWithItself) {
  const SchemaModel& original = *detail::SchemaAccess::model(game::schema());
  int accepted = 0;
  for (const std::uint32_t seed : seeds(1000)) {
    Random random(seed);
    const auto model = SchemaModel::parse(random.mutate(original.descriptors()));
    if (!model) {
      ASSERT_EQ(model.error().code, ErrorCode::InvalidSchema);
      continue;
    }
    ++accepted;
    ASSERT_EQ(find_conflicts(**model, **model), Sentences{});
    ASSERT_EQ(find_conflicts(**model, original).empty(), find_conflicts(original, **model).empty());
  }
  EXPECT_GT(accepted, std::ssize(seeds(1000)) / 100);
  EXPECT_LT(accepted, std::ssize(seeds(1000)) / 2);
}

}  // namespace
}  // namespace mayfly::test
