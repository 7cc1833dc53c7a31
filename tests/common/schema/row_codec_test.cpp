#include "schema/row_codec.h"

#include <gtest/gtest.h>
#include <player.mayfly.h>

#include "mayfly/schema/codec.h"
#include "random_input.h"
#include "schema/binding.h"
#include "support/seeds.h"

namespace mayfly::test {
namespace {

using detail::Row;
using everything::Everything;
using game::Player;

/// Holds the row codec to what the typed path does with the same bytes.
template <class T>
class Oracle {
 public:
  explicit Oracle(const Schema& schema)
      : model_(detail::SchemaAccess::model(schema)->with_position_precision(0.01)),
        type_(*model_->find_component(detail::Reflect<T>::component_id)) {}

  void check(const std::string& bytes) {
    const Result<T> value = decode<T>(bytes);
    ASSERT_EQ(decode_row(type_, bytes, reused_), value.has_value());
    if (!value) return;
    ++accepted;

    const Row expected = row_of(*value);
    ASSERT_EQ(reused_.columns, expected.columns);
    // The row also has the unknown fields inside its blobs, which a struct that is loaded from it does not disturb.
    ASSERT_EQ(row_of(decode<T>(encode_row(type_, reused_.view())).value()).blobs, expected.blobs);
    T seen;
    detail::RowChange change;
    ASSERT_TRUE(binding_.load_all(reused_.view(), &seen) && binding_.compare(&seen, reused_.view(), change));
    ASSERT_TRUE(change.leaves().empty());

    ASSERT_TRUE(decode_row(type_, encode(*value).value(), reused_));
    ASSERT_EQ(reused_.blobs, expected.blobs);
    ASSERT_TRUE(binding_.load_all(expected.view(), &seen));
    ASSERT_EQ(encode_row(type_, expected.view()), encode(seen).value());
  }

  int accepted = 0;

 private:
  Row row_of(const T& value) const {
    Row row{std::vector<std::int64_t>(type_.columns.size()), std::vector<std::string>(type_.blobs.size())};
    detail::RowChange change;
    EXPECT_TRUE(binding_.compare(&value, row.view(), change));
    for (const std::uint32_t index : change.columns) row.columns[index] = change.values.columns[index];
    for (const std::uint32_t index : change.blobs) row.blobs[index] = change.values.blobs[index];
    return row;
  }

  std::shared_ptr<const detail::SchemaModel> model_;
  const detail::ComponentType& type_;
  detail::Binding binding_{type_, detail::Reflect<T>::table()};
  Row reused_;
};

/// Two messages in a row merge, which tries repeated keys and cases. Damage adds unknown fields and wrong wire types.
template <class T>
void check_random_values(const std::string& name) {
  Oracle<T> oracle(game::schema());
  const std::vector<std::uint32_t> all_seeds = seeds(100);
  for (const std::uint32_t seed : all_seeds) {
    Random random(seed);
    const std::string first = random_message(name, random);
    const std::string second = random_message(name, random);
    for (const std::string& bytes : {first, first + second, first + second + first, random.mutate(first),
                                     random.mutate(second), random.mutate(first + second)}) {
      ASSERT_NO_FATAL_FAILURE(oracle.check(bytes));
    }
  }
  EXPECT_GE(oracle.accepted, 3 * std::ssize(all_seeds));
}

TEST(RowCodec, AgreesWithABindingOnEveryConstruct) { check_random_values<Everything>("everything.Everything"); }

TEST(RowCodec, RoundsAsABindingDoes) {
  check_random_values<Player>("game.Player");
  check_random_values<Position>("mayfly.Position");
}

TEST(RowCodec, NoBytesAreTheDefaultRow) {
  const detail::ComponentType& type = *detail::SchemaAccess::model(game::schema())->find_component(1001);
  Row row;
  ASSERT_TRUE(decode_row(type, encode(Player{.health = 3, .name = "Ada"}).value(), row));

  ASSERT_TRUE(decode_row(type, "", row));

  EXPECT_EQ(row.columns, std::vector<std::int64_t>(type.columns.size()));
  EXPECT_EQ(row.blobs, std::vector<std::string>(type.blobs.size()));
  EXPECT_EQ(encode_row(type, row.view()), "");
}

}  // namespace
}  // namespace mayfly::test
