#include <awkward.mayfly.h>
#include <gtest/gtest.h>
#include <moved.mayfly.h>
#include <moved.pb.h>
#include <twice.mayfly.h>

#include <algorithm>
#include <type_traits>

#include "mayfly/common.h"
#include "mayfly/schema/codec.h"
#include "protoc_classes.h"
#include "schema/model.h"

namespace mayfly::test {
namespace {

namespace names = awkward::new_;

static_assert(std::is_aggregate_v<names::class_> && std::is_aggregate_v<Update<names::class_>>);
static_assert(Component<names::class_> && !Event<names::class_>);
static_assert(Event<names::throw_> && !Component<names::throw_>);
static_assert(Message<names::std_> && Message<names::schema_> && Message<names::mayfly_> && !Message<int>);
static_assert(Command<names::Request_> && !ServerCommand<names::Request_> && ServerCommand<names::register_>);
static_assert(std::is_same_v<names::Request_::Request, names::std_>);
static_assert(std::is_same_v<names::Request_::Response, names::schema_>);
static_assert(std::is_same_v<names::Same::Same_, names::Same_Same>);
static_assert(std::is_same_v<decltype(names::Own::Own), std::int32_t>);
static_assert(std::is_same_v<decltype(Update<names::class_>::server_tick), std::uint64_t>);
static_assert(std::is_same_v<decltype(Update<names::class_>::server_tick_), std::optional<std::uint64_t>>);

TEST(Generated, KeywordsAndMacrosGainAnUnderscore) {
  using names::Status;
  const names::class_ value{.int_ = 1,
                            .errno_ = 2,
                            .server_tick_ = 3,
                            .Update = 4,
                            .std = 5,
                            .delete_ = {{"a", Status::EOF_}, {"b", Status::ETIMEDOUT_}, {"c", Status::UINT8_MAX_}},
                            .union_ = names::class_::TrueCase{true}};

  const std::string bytes = encode(value).value();

  EXPECT_EQ(bytes.substr(0, 10), "\x08\x01\x10\x02\x18\x03\x20\x04\x28\x05");
  EXPECT_TRUE(decode<names::class_>(bytes).value() == value);
}

TEST(Generated, MessagesMayHoldEachOtherThroughLists) {
  const names::Forest forest{.groves = {{.forest = {.groves = {}, .age = 1}, .extra = names::Grove::WildCase{}}}};

  EXPECT_TRUE(decode<names::Forest>(encode(forest).value()).value() == forest);
}

TEST(Generated, EachPackageOfATargetHasTheOneSchemaWithAllItsTypes) {
  EXPECT_EQ(&names::schema(), &twice::schema());
  EXPECT_EQ(&moved::net::schema(), &twice::target_test_generated_schema::schema());

  const detail::SchemaModel& model = *detail::SchemaAccess::model(twice::schema());
  // The library has the glue for the standard types.
  const auto is_own = [](const auto& type) { return !type.name.starts_with("mayfly."); };
  std::size_t types = std::ranges::count_if(model.server_commands(), is_own);
  for (const detail::ComponentType& type : model.components()) {
    types += (is_own(type) ? 1 : 0) + std::ranges::count_if(type.events, is_own) + type.commands.size();
  }
  EXPECT_EQ(detail::SchemaAccess::glue(twice::schema()).size(), types);
  EXPECT_EQ(model.find_component(4294967295)->name, "awkward.new.class");
}

TEST(ProtocClasses, LinkBesideStructsOfTheSameNames) {
  const twice::Ship ship{.name = "Heron", .velocity = {.x = 2}, .launched = {.seconds = 10}};

  const twice::Ship refitted = decode<twice::Ship>(refit_with_protoc_classes(encode(ship).value())).value();

  EXPECT_TRUE(refitted == (twice::Ship{.name = "Heron II", .velocity = {.x = 4}, .launched = {.seconds = 11}}));
}

// Protobuf then parses the options as extensions, and no longer as unknown fields.
TEST(ProtocClasses, DoNotHideTheOptionsFromMayfly) {
  const auto* ship = detail::SchemaAccess::model(twice::schema())->find_component(ship_id_from_protoc_classes());

  ASSERT_NE(ship, nullptr);
  EXPECT_EQ(ship->name, "twice.Ship");
  EXPECT_EQ(ship->columns.front().precision, 0.5);
}

TEST(ProtocClasses, ShareASourceFileWithStructsInAnotherNamespace) {
  moved::Crate crate;
  crate.set_weight(7);

  EXPECT_EQ(decode<moved::net::Crate>(crate.SerializeAsString()).value().weight, 7);
}

}  // namespace
}  // namespace mayfly::test
