#include "c_client.h"
#include "common/schema/random_input.h"
#include "everything.mayfly.h"
#include "lists_game.mayfly.h"
#include "schema/filter_lists.h"

namespace mayfly {
namespace {

using CApiValues = CStory;

TEST_F(CApiValues, EveryShapeOfFieldIsReadAndWrittenByNumber) {
  const EntityId id = spawn(Bag{.label = "old", .slots = {1, -2}, .items = {{"gem", 3}}, .owner = Bag::GuildCase{4}});
  give<Bag>(id);
  const mayfly_value bag = ann.value(id, BAG);
  EXPECT_EQ(text(ann.get(mayfly_get_string, bag, MAYFLY_FIELD(1))), "old");
  EXPECT_FALSE(ann.get(mayfly_has_field, bag, MAYFLY_FIELD(5)));
  EXPECT_EQ(ann.number(bag, MAYFLY_FIELD(7)), 4);
  std::vector slots = ann.get(mayfly_get_items, bag, MAYFLY_FIELD(3));
  EXPECT_EQ(ann.number(slots.at(1)), -2);
  const mayfly_value gem = ann.get(mayfly_get_items, bag, MAYFLY_FIELD(4)).at(0);
  EXPECT_EQ(text(ann.get(mayfly_get_string, gem, MAYFLY_FIELD(1))), "gem");

  ann.call(mayfly_set_string, bag, MAYFLY_FIELD(1), "Аврора", 12);
  ann.call(mayfly_set_int64, bag, MAYFLY_FIELD(2), 1);
  slots[0] = ann.get(mayfly_new_item, bag, MAYFLY_FIELD(3));
  ann.call(mayfly_set_items, bag, MAYFLY_FIELD(3), slots.data(), slots.size());
  const mayfly_value entries[] = {gem, ann.get(mayfly_new_item, bag, MAYFLY_FIELD(4))};
  ann.call(mayfly_set_string, entries[1], MAYFLY_FIELD(1), "axe", 3);
  ann.call(mayfly_set_double, entries[1], MAYFLY_FIELD(2), 8);
  ann.call(mayfly_set_items, bag, MAYFLY_FIELD(4), entries, 2);
  ann.call(mayfly_set_int64, bag, MAYFLY_FIELD(5), 0);
  ann.call(mayfly_set_string, bag, MAYFLY_FIELD(6), "", 0);
  // The other case is not set, so this changes nothing.
  ann.call(mayfly_clear_field, bag, MAYFLY_FIELD(7));
  ann.tick(2);
  EXPECT_EQ(read<Bag>(id), (Bag{"Аврора", true, {0, -2}, {{"axe", 8}, {"gem", 3}}, 0, Bag::PersonCase{""}}));
  EXPECT_EQ(ann.get(mayfly_get_checksum), world.checksum());
}

TEST_F(CApiValues, ANumberThatDoesNotFitIsRefusedAndChangesNothing) {
  const mayfly_value health = ann.make(MAYFLY_COMPONENT(HEALTH), R"({"current": 5, "shield": 0.5})");
  for (const double number : {0.5, 3e9, -3e9, std::nan(""), HUGE_VAL})
    EXPECT_FAILS(mayfly_set_double(ann, health, MAYFLY_FIELD(1), number), MAYFLY_ERROR_INVALID_ARGUMENT,
                 "game.Health.current");
  EXPECT_FAILS(mayfly_set_uint64(ann, health, MAYFLY_FIELD(1), 1ULL << 31U), MAYFLY_ERROR_INVALID_ARGUMENT,
               "does not fit");
  std::int64_t whole = 1;
  EXPECT_FAILS(mayfly_get_int64(ann, health, MAYFLY_FIELD(3), &whole), MAYFLY_ERROR_INVALID_ARGUMENT, "0.5");
  EXPECT_EQ(whole, 0);
  EXPECT_EQ(ann.number(health), 5);

  const mayfly_value exact = ann.make(MAYFLY_COMPONENT(EXACT));
  ann.call(mayfly_set_int64, exact, MAYFLY_FIELD(3), INT64_MIN + 1);
  EXPECT_EQ(ann.get(mayfly_get_int64, exact, MAYFLY_FIELD(3)), INT64_MIN + 1);
  EXPECT_FAILS(mayfly_set_double(ann, exact, MAYFLY_FIELD(3), 0x1p63), MAYFLY_ERROR_INVALID_ARGUMENT, "does not fit");
  const mayfly_value parent = ann.make(MAYFLY_COMPONENT(MAYFLY_PARENT));
  ann.call(mayfly_set_uint64, parent, MAYFLY_FIELD(1, 1), UINT64_MAX);
  EXPECT_EQ(ann.get(mayfly_get_uint64, parent, MAYFLY_FIELD(1, 1)), UINT64_MAX);
  EXPECT_FAILS(mayfly_set_int64(ann, parent, MAYFLY_FIELD(4), 2), MAYFLY_ERROR_INVALID_ARGUMENT, "own_position");
}

TEST_F(CApiValues, BadFieldsAndBadDataGetAnErrorThatNamesTheCause) {
  const mayfly_value bag = ann.make(MAYFLY_COMPONENT(BAG), R"({"label": "kept"})");
  double number = 0;
  EXPECT_FAILS(mayfly_get_double(ann, bag, MAYFLY_FIELD(9), &number), MAYFLY_ERROR_NOT_FOUND,
               "game.Bag has no field 9");
  EXPECT_FAILS(mayfly_get_double(ann, bag, MAYFLY_FIELD(0), &number), MAYFLY_ERROR_INVALID_ARGUMENT, "needs a number");
  EXPECT_FAILS(mayfly_get_double(ann, bag, MAYFLY_FIELD(3), &number), MAYFLY_ERROR_INVALID_ARGUMENT, "repeated int32");
  EXPECT_FAILS(mayfly_get_double(ann, bag, MAYFLY_FIELD(1, 1), &number), MAYFLY_ERROR_INVALID_ARGUMENT,
               "no fields inside");
  EXPECT_FAILS(mayfly_set_string(ann, bag, MAYFLY_FIELD(1), "\xFF", 1), MAYFLY_ERROR_MALFORMED, "UTF-8");
  EXPECT_FAILS(mayfly_set_protobuf(ann, bag, "\x0A\x05x", 3), MAYFLY_ERROR_MALFORMED, "game.Bag");
  EXPECT_FAILS(mayfly_set_json(ann, bag, "{\n\"lable\": 1}"), MAYFLY_ERROR_MALFORMED, "JSON:2:1");
  EXPECT_FAILS(mayfly_set_items(ann, bag, MAYFLY_FIELD(3), &bag, 1), MAYFLY_ERROR_BAD_HANDLE,
               "an item of game.Bag.slots");
  EXPECT_EQ(text(ann.get(mayfly_get_string, bag, MAYFLY_FIELD(1))), "kept");
  ann.call(mayfly_set_json, bag, "\xEF\xBB\xBF{\r\n\"label\": \"saved on Windows\"\r\n}\r\n");
  EXPECT_THAT(ann.json(bag), HasSubstr("saved on Windows"));
}

TEST_F(CApiValues, ColumnsAreWrittenInBulkOrNotAtAll) {
  const EntityId first = spawn(Position{});
  const EntityId second = spawn(Position{});
  const EntityId servers = spawn(Position{});
  give<Position>(first);
  give<Position>(second);
  struct Body {
    float height;
    int other;
  };
  const Body bodies[] = {{1.5F, 0}, {2.5F, 0}, {3.5F, 0}};
  const auto all = ann.get(mayfly_query, MAYFLY_POSITION, MAYFLY_LATEST);
  EXPECT_FAILS(mayfly_set_column(ann, all[0].value, 3, MAYFLY_FIELD(2), MAYFLY_FLOAT, bodies, sizeof(Body)),
               MAYFLY_ERROR_NO_AUTHORITY, "entity " + std::to_string(servers.value));
  EXPECT_EQ(ann.number(all[0].value, MAYFLY_FIELD(2)), 0);
  const auto owned = ann.get(mayfly_query, MAYFLY_POSITION, MAYFLY_OWNED);
  EXPECT_FAILS(mayfly_set_column(ann, owned[0].value, 3, MAYFLY_FIELD(2), MAYFLY_FLOAT, bodies, sizeof(Body)),
               MAYFLY_ERROR_INVALID_ARGUMENT, "past the end");
  EXPECT_FAILS(mayfly_set_column(ann, owned[0].value, 2, MAYFLY_FIELD(2), MAYFLY_INT32, bodies, sizeof(Body)),
               MAYFLY_ERROR_INVALID_ARGUMENT, "kind");
  ann.call(mayfly_set_column, owned[0].value, owned.size(), MAYFLY_FIELD(2), MAYFLY_FLOAT, bodies, sizeof(Body));
  ann.tick(2);
  EXPECT_EQ(read<Position>(first).y, 1.5);
  EXPECT_EQ(read<Position>(second).y, 2.5);
}

TEST_F(CApiValues, TheSchemaIsListedAndFoundByName) {
  const mayfly_type heal = ann.get(mayfly_find_type, "game.Heal");
  EXPECT_EQ(std::tuple(heal.role, heal.component, heal.id), std::tuple(MAYFLY_ROLE_REQUEST, HEALTH, HEAL));
  mayfly_type type;
  EXPECT_FAILS(mayfly_find_type(ann, "game.Helth", &type), MAYFLY_ERROR_NOT_FOUND, "game.Helth");
  EXPECT_THAT(ann.get(mayfly_find_field, MAYFLY_COMPONENT(MAYFLY_PARENT), "offset.z").numbers,
              ElementsAre(2, 3, 0, 0, 0, 0, 0, 0));
  std::string names;
  for (const mayfly_type_info& info : ann.get(mayfly_list_types)) names += text(info.name) + " ";
  EXPECT_THAT(names, ::testing::AllOf(HasSubstr("mayfly.Position "), HasSubstr("game.Damaged "),
                                      HasSubstr("game.Commands.Ping ")));
  std::string fields;
  for (const mayfly_field_info& field : ann.get(mayfly_list_fields, MAYFLY_COMPONENT(BAG), MAYFLY_FIELD(0)))
    fields += text(field.name) + std::to_string(field.kind) + std::to_string(field.shape) + "@" +
              std::to_string(field.offset) + " ";
  EXPECT_EQ(fields, "label70@-1 open00@0 slots12@-1 items13@-1 lock11@-1 person74@-1 guild14@-1 ");
}

// The library's own code reads these through their compiled structs, and C# through ScalarLayout.
TEST_F(CApiValues, TheStandardStructsHaveTheLayoutOfAnyOther) {
  for (const detail::ComponentType& type :
       detail::SchemaAccess::model(detail::DynamicSchema::standard())->components()) {
    const detail::ScalarLayout layout(type);
    for (std::size_t index = 0; index < type.columns.size(); ++index) {
      const std::vector<std::uint32_t>& path = type.columns[index].path;
      const auto fields =
          ann.get(mayfly_list_fields, MAYFLY_COMPONENT(type.id), MAYFLY_FIELD(path.size() > 1 ? path[0] : 0));
      EXPECT_EQ(fields.at(path.back() - 1).offset, layout.offsets[index]) << type.name;
    }
  }
}

TEST_F(CApiValues, Rule34_AFilterThatIsSetToNoItemsMatchesNobody) {
  const mayfly_value access = ann.make(MAYFLY_COMPONENT(MAYFLY_ACCESS));
  ann.call(mayfly_set_items, access, MAYFLY_FIELD(1, 1), nullptr, 0);
  EXPECT_EQ(decode<Access>(ann.bytes(access)).value(), (Access{.read = {.any_of = {}}}));
  EXPECT_THAT(ann.get(mayfly_get_items, access, MAYFLY_FIELD(1, 1)), IsEmpty());
  EXPECT_TRUE(ann.get(mayfly_has_field, access, MAYFLY_FIELD(1, 1)));
  ann.call(mayfly_clear_field, access, MAYFLY_FIELD(1, 1));
  EXPECT_EQ(ann.bytes(access), "");

  const auto expect_bytes = [](const char* field, const auto& message) {
    EXPECT_EQ(detail::empty_filter(field), encode(message).value());
  };
  expect_bytes("mayfly.Rule.any_of", Rule{.any_of = {}});
  expect_bytes("mayfly.Rule.all_of", Rule{.all_of = {}});
  expect_bytes("mayfly.Constraint.entities", Constraint{.entities = {}});
  expect_bytes("mayfly.Constraint.any_of", Constraint{.any_of = {}});
  expect_bytes("mayfly.InterestQuery.components", InterestQuery{.components = {}});
  expect_bytes("mayfly.QueryEntitiesRequest.components", QueryEntitiesRequest{.components = {}});
}

class CApiNestedValues : public CStory {
 protected:
  CApiNestedValues() : CStory(lists::schema()) {}
};

TEST_F(CApiNestedValues, APathOrACopyReachesInsideMessages) {
  const EntityId id = spawn(lists::Chest{.items = {{.name = "axe"}}, .stats = {.armor = 2, .runes = {7}}});
  give<lists::Chest>(id);
  const mayfly_value chest = ann.value(id, 1001);
  EXPECT_FALSE(ann.get(mayfly_has_field, chest, MAYFLY_FIELD(4)));
  ann.call(mayfly_clear_field, chest, MAYFLY_FIELD(4, 2, 1));
  EXPECT_FALSE(ann.get(mayfly_has_field, chest, MAYFLY_FIELD(4)));
  ann.call(mayfly_set_int64, chest, MAYFLY_FIELD(4, 2, 2), 9);
  const mayfly_value item = ann.get(mayfly_get_items, chest, MAYFLY_FIELD(2)).at(0);
  ann.call(mayfly_set_message, item, MAYFLY_FIELD(2), ann.get(mayfly_get_message, chest, MAYFLY_FIELD(3)));
  ann.call(mayfly_set_items, chest, MAYFLY_FIELD(2), &item, 1);
  ann.call(mayfly_clear_field, chest, MAYFLY_FIELD(3));
  ann.tick(2);
  EXPECT_EQ(read<lists::Chest>(id), (lists::Chest{.items = {{.name = "axe", .stats = {.armor = 2, .runes = {7}}}},
                                                  .favourite = {{.stats = {.speed = 9}}}}));
}

TEST_F(CApiNestedValues, Rule8_FloatsInListsAreRoundedAsInCpp) {
  const EntityId id = spawn(lists::Route{});
  give<lists::Route>(id);
  ann.call(mayfly_set_json, ann.value(id, 1002),
           R"({"rounded": [{"x": 0.1}, {"x": 0.3}], "weights": {"2": 0.7, "1": 0.1}})");
  ann.tick(3);
  EXPECT_EQ(read<lists::Route>(id), (lists::Route{.rounded = {{0}, {0.25F}}, .weights = {{1, 0}, {2, 0.5F}}}));
  EXPECT_EQ(ann.get(mayfly_get_checksum), world.checksum());
}

class CApiAnyValue : public CStory {
 protected:
  CApiAnyValue() : CStory(everything::schema()) {}
};

TEST_F(CApiAnyValue, ItHoldsAndSendsWhatAGeneratedStructDoes) {
  using everything::Everything;
  const EntityId id = spawn(Everything{});
  give<Everything>(id);
  for (const std::uint32_t seed : seeds(60)) {
    test::Random random(seed);
    const std::string clean = test::random_everything(random);
    const std::string bytes = seed % 2 == 0 ? clean : random.mutate(clean);
    Everything expected;
    const bool is_valid = detail::decode(detail::Reflect<Everything>::table(), bytes, &expected).has_value();
    ASSERT_EQ(mayfly_set_protobuf(ann, ann.value(id, 1000), bytes.data(), bytes.size()) == MAYFLY_OK, is_valid);
    if (!is_valid) continue;
    EXPECT_EQ(encode(decode<Everything>(ann.bytes(ann.value(id, 1000))).value()).value(), encode(expected).value());
    ann.tick(3);
    world.round(expected);
    EXPECT_EQ(encode(decode<Everything>(encode(read<Everything>(id)).value()).value()).value(),
              encode(expected).value());
    if (seed % 2 == 0) EXPECT_EQ(ann.get(mayfly_get_checksum), world.checksum());
  }
}

}  // namespace
}  // namespace mayfly
