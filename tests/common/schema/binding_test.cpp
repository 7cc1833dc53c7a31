#include "schema/binding.h"

#include <gtest/gtest.h>
#include <player.mayfly.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "mayfly/schema/codec.h"
#include "random_input.h"
#include "schema/map_patch.h"
#include "schema/validate.h"
#include "schema/wire.h"
#include "schema_text.h"
#include "support/seeds.h"

namespace mayfly::test {
namespace {

using namespace std::string_literals;
using detail::ComponentType;
using detail::Row;
using detail::RowChange;
using everything::Everything;
using game::Item;
using game::Player;

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

/// One row, with a writer and a reader of type `T`.
template <class T>
struct Replicated {
  explicit Replicated(std::shared_ptr<const detail::SchemaModel> server = detail::SchemaAccess::model(game::schema()))
      : model(std::move(server)), layout(*model->find_component(detail::Reflect<T>::component_id)) {}

  /// Returns what the reader is told.
  Update<T> write(const T& value) {
    outcome = binding.compare(&value, row.view(), change);
    for (const std::uint32_t index : change.columns) {
      row.columns[index] = change.values.columns[index];
      EXPECT_TRUE(is_valid(layout.columns[index], row.columns[index])) << "column " << index;
    }
    for (const std::uint32_t index : change.blobs) {
      row.blobs[index] = change.values.blobs[index];
      EXPECT_TRUE(is_valid(layout.blobs[index], row.blobs[index])) << "blob " << index;
    }

    const T before = reader;
    std::array<std::uint64_t, 32> changed{};
    EXPECT_TRUE(binding.load(row.view(), change.leaves(), &reader, changed.data()));
    Update<T> update;
    detail::Reflect<T>::describe(before, reader, changed.data(), 1, update);
    return update;
  }

  bool changes(const T& value) {
    write(value);
    return !change.leaves().empty();
  }

  const T& seen_after(const T& value) {
    write(value);
    return reader;
  }

  T load_over(T value) const {
    EXPECT_TRUE(binding.load_all(row.view(), &value));
    return value;
  }

  std::shared_ptr<const detail::SchemaModel> model;
  const ComponentType& layout;
  detail::Binding binding{layout, detail::Reflect<T>::table()};
  Row row{std::vector<std::int64_t>(layout.columns.size()), std::vector<std::string>(layout.blobs.size())};
  RowChange change;
  Result<> outcome;
  T reader{};
};

Player full_player() {
  return {1,
          2,
          3,
          4,
          5,
          {6, 7, 8},
          {1},
          {2, 3},
          "Ada",
          {{1, 2}},
          {{-1, {3, 4}}},
          5,
          Player::PlaceCase{"inn"},
          {.value = 1, .next = everything::Tree{}}};
}

TEST(Binding, AnySequenceOfValuesReachesTheReader) {
  Replicated<Everything> replicated;
  ASSERT_GT(replicated.layout.columns.size() + replicated.layout.blobs.size(), 64U);
  Everything previous;
  for (const std::uint32_t seed : seeds(200)) {
    Random random(seed);
    const std::string bytes = random_everything(random);
    const Everything value = decode<Everything>(bytes).value();

    ASSERT_EQ(encode(replicated.seen_after(value)).value(), bytes);
    ASSERT_EQ(encode(replicated.load_over(previous)).value(), bytes);
    ASSERT_FALSE(replicated.changes(value));
    previous = value;
  }
}

TEST(Binding, Rule5AnUpdateHoldsOnlyTheFieldsThatChanged) {
  Replicated<Player> replicated;
  Player player = full_player();
  replicated.write(player);
  EXPECT_FALSE(replicated.changes(player));

  player.velocity.y = 1;
  player.name = "Bo";

  EXPECT_TRUE(replicated.write(player) == (Update<Player>{.velocity = Vec3{6, 1, 8}, .name = "Bo"}));
  EXPECT_EQ(replicated.change.columns.size(), 1U);
  EXPECT_EQ(replicated.change.blobs.size(), 1U);
}

TEST(Binding, Rule5AChangeToADefaultIsAChange) {
  Replicated<Player> replicated;
  replicated.write(full_player());

  const Update<Player> update = replicated.write({});

  EXPECT_EQ(update.health, 0);
  EXPECT_EQ(update.name, "");
  EXPECT_TRUE(update.bag.value().empty());
  EXPECT_EQ(update.slots.value().erased, std::vector{-1});
  EXPECT_FALSE(update.team.value().has_value());
  EXPECT_EQ(update.target.value().index(), 0U);
  EXPECT_TRUE(replicated.reader == Player{});
}

TEST(Binding, AnOptionalOrACaseThatHoldsZeroIsSet) {
  const Update<Player> update = Replicated<Player>().write({.team = 0, .target = Player::EnemyCase{0}});

  EXPECT_EQ(update.team.value(), 0);
  EXPECT_EQ(update.target.value().index(), 1U);
}

TEST(Binding, AValueThatNestsTooDeepIsReportedAndTheRestIsSent) {
  Player player{.health = 3, .name = "Ada"};
  for (int depth = 0; depth < detail::max_nesting; ++depth) player.tree = {.next = player.tree};
  Replicated<Player> replicated;

  EXPECT_TRUE(replicated.seen_after(player) == (Player{.health = 3, .name = "Ada"}));
  ASSERT_FALSE(replicated.outcome);
  EXPECT_EQ(replicated.outcome.error().code, ErrorCode::LimitExceeded);

  player.tree = everything::Tree(*player.tree.next);
  EXPECT_TRUE(replicated.seen_after(player) == player);
  EXPECT_TRUE(replicated.outcome);
}

TEST(Binding, AMutatedBlobThatIsValidLoads) {
  Replicated<Everything> replicated;
  int refused = 0;
  for (const std::uint32_t seed : seeds(50)) {
    Random random(seed);
    replicated.write(decode<Everything>(random_everything(random)).value());
    for (const std::uint32_t index : replicated.change.blobs) {
      Row row = replicated.row;
      row.blobs[index] = random.mutate(row.blobs[index]);
      Everything value;
      const bool loaded = replicated.binding.load_all(row.view(), &value);
      ASSERT_TRUE(loaded || !is_valid(replicated.layout.blobs[index], row.blobs[index]));
      refused += loaded ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 2 * std::ssize(seeds(50)));
}

TEST(Validate, ABlobMayNotHoldAnotherFieldNorAColumnAWiderValue) {
  const Replicated<Player> replicated;
  const detail::Blob& name = replicated.layout.blobs.front();
  EXPECT_TRUE(is_valid(name, encode(Player{.name = "a"}).value()));
  EXPECT_FALSE(is_valid(name, encode(Player{.health = 1, .name = "a"}).value()));

  const auto& columns = replicated.layout.columns;
  EXPECT_TRUE(is_valid(columns[0], -1));
  EXPECT_FALSE(is_valid(columns[0], std::int64_t{1} << 31));
  EXPECT_FALSE(is_valid(columns[1], (std::int64_t{1} << 40) + 1));  // No float is this many hundredths.
  EXPECT_FALSE(is_valid(columns[2], std::numeric_limits<std::int64_t>::min()));
  EXPECT_FALSE(is_valid(columns[3], -1));
  EXPECT_FALSE(is_valid(columns[8], 4000));  // An angle of 4.
}

TEST(Precision, Rule8ExactFloatsKeepEveryBit) {
  Replicated<Player> replicated;
  for (const auto& [narrow, wide] : std::map<std::uint32_t, std::uint64_t>{
           {0x00000001, 0x0000000000000001},  // subnormal
           {0x7F800000, 0x7FF0000000000000},  // infinity
           {0x7F800001, 0x7FF0000000000001},  // signalling NaN
           {0x80000000, 0x8000000000000000},  // -0
           {0xFFC01234, 0xFFF8000000001234},  // NaN with a payload
       }) {
    const Player player{.exact = std::bit_cast<float>(narrow), .exact_double = std::bit_cast<double>(wide)};
    replicated.write({});

    const Update<Player> update = replicated.write(player);

    EXPECT_EQ(std::bit_cast<std::uint32_t>(update.exact.value()), narrow);
    EXPECT_EQ(std::bit_cast<std::uint64_t>(update.exact_double.value()), wide);
    EXPECT_FALSE(replicated.changes(player));
  }
}

TEST(Precision, RoundsToTheNearestStepWithHalvesAwayFromZero) {
  Replicated<Player> replicated;

  const Player seen = replicated.seen_after({.shield = 0.347F, .wealth = 0.352, .velocity = {0.125F, -0.125F, 0.12F}});

  EXPECT_EQ(seen.shield, 0.35F);
  EXPECT_EQ(seen.wealth, 0.35);
  EXPECT_TRUE(seen.velocity == (Vec3{0.25F, -0.25F, 0}));
}

TEST(Precision, TheInnermostAppliesAndListsAreExact) {
  const Player seen = Replicated<Player>().seen_after({.held = {.weight = 1.4F}, .bag = {{.weight = 1.4F}}});

  EXPECT_EQ(seen.held.weight, 1.5F);
  EXPECT_EQ(seen.bag.at(0).weight, 1.4F);
}

TEST(Precision, Rule8NanIsZeroAndHarmsNothing) {
  Replicated<Player> replicated;
  replicated.write({.velocity = {1, 1, 1}});

  EXPECT_TRUE(replicated.seen_after({.velocity = {2, nan, 3}}).velocity == (Vec3{2, 0, 3}));
  EXPECT_FALSE(replicated.changes({.velocity = {2, nan, 3}}));
  EXPECT_TRUE(replicated.seen_after({.velocity = {2, 4, 3}}).velocity == (Vec3{2, 4, 3}));
}

TEST(Precision, Rule8AValueOutOfRangeStopsAtTheLastStep) {
  constexpr float last = 0x1p52F * 0.25F;
  Replicated<Player> replicated;

  EXPECT_TRUE(replicated.seen_after({.velocity = {infinity, -infinity, 1e30F}}).velocity == (Vec3{last, -last, last}));
  EXPECT_DOUBLE_EQ(replicated.seen_after({.wealth = -1e300}).wealth, -0x1p52 / 100);
  EXPECT_EQ(replicated.seen_after({.wealth = 1}).wealth, 1);
}

TEST(Precision, MinusZeroIsZero) {
  Replicated<Player> replicated;
  EXPECT_FALSE(replicated.changes({.shield = -0.0F, .wealth = -0.001}));
  replicated.write({.shield = 1});

  EXPECT_FALSE(std::signbit(replicated.seen_after({.shield = -0.0F}).shield));
}

TEST(Precision, Rule8SlowMotionAddsUp) {
  Replicated<Player> replicated;
  Player player;
  int updates = 0;
  for (int step = 0; step < 1000; ++step) {
    player.wealth += 0.0001;
    updates += replicated.changes(player) ? 1 : 0;
  }

  EXPECT_EQ(updates, 10);
  EXPECT_EQ(replicated.reader.wealth, 0.1);
}

TEST(Precision, AnAngleWraps) {
  constexpr float pi = std::numbers::pi_v<float>;
  Replicated<Player> replicated;
  const auto seen = [&](float radians) { return replicated.seen_after({.facing = {radians}}).facing.radians; };

  EXPECT_EQ(seen(1 + (2 * pi)), 1);
  EXPECT_EQ(seen(-1 - (20 * pi)), -1);
  EXPECT_EQ(seen(4), -2.283F);
  EXPECT_EQ(seen(pi), pi);
  EXPECT_EQ(seen(-pi), -pi);
  EXPECT_LE(std::abs(seen(1e30F)), pi);
  EXPECT_EQ(seen(infinity), 0);
  EXPECT_EQ(seen(nan), 0);
}

TEST(Precision, AWrappedAngleIsValidAtAPrecisionFinerThanAFloat) {
  const detail::Column angle{{}, detail::ValueType::Float, 1e-9, true};

  EXPECT_TRUE(is_valid(angle, detail::Quantiser(angle).quantise(4)));
}

template <class Real>
void expect_stable(const detail::Column& column, Real value) {
  const detail::Quantiser quantiser(column);
  const std::int64_t steps = quantiser.quantise(value);
  const Real rounded = quantiser.dequantise<Real>(steps);
  ASSERT_EQ(quantiser.quantise(rounded), steps) << std::hexfloat << value << " at " << column.precision;
  if (column.wraps || std::abs(steps) == detail::Quantiser::max_steps) return;
  const double slack = 4 * std::abs(static_cast<double>(value)) * std::numeric_limits<Real>::epsilon();
  ASSERT_LE(std::abs(static_cast<double>(rounded) - value), (column.precision / 2) + slack);
}

// Otherwise a peer that gains authority would send changes that nobody made, and errors would add up.
TEST(Precision, ARoundedValueIsNearAndRoundsToItself) {
  for (const std::uint32_t seed : seeds(200)) {
    Random random(seed);
    for (const double precision : {1e-320, 1e-40, 1e-9, 1e-5, 0.001, 0.01, 0.03, 0.25, 1.0 / 3, 1.0, 2.0, 7.0, 1e9}) {
      for (int round = 0; round < 100 && !HasFailure(); ++round) {
        const double fraction = static_cast<double>(static_cast<std::int64_t>(random.bits())) / 0x1p63;
        const double value = std::ldexp(fraction, static_cast<int>(random.below(56))) * precision;
        expect_stable({{}, detail::ValueType::Double, precision, false}, value);
        expect_stable({{}, detail::ValueType::Float, precision, round % 2 == 0}, static_cast<float>(value));
      }
    }
  }
}

TEST(Precision, TheServerSetsThatOfPosition) {
  const auto model = detail::SchemaAccess::model(game::schema());

  EXPECT_EQ(Replicated<Position>(model->with_position_precision(0.5)).seen_after({.x = 1.3}).x, 1.5);
  EXPECT_EQ(Replicated<Position>(model->with_position_precision(0)).seen_after({.x = 1.3}).x, 1.3);
}

TEST(Maps, AnUpdateListsWhatWasSetAndErased) {
  Replicated<Player> replicated;
  replicated.write({.slots = {{1, {1, nan}}, {2, {2, 0}}, {3, {3, 0}}}});

  const auto update = replicated.write({.slots = {{-4, {}}, {1, {1, nan}}, {2, {9, 0}}}}).slots.value();

  EXPECT_TRUE(update.set == (std::map<int, Item>{{-4, {}}, {2, {9, 0}}}));
  EXPECT_EQ(update.erased, std::vector{3});
  EXPECT_TRUE(replicated.binding.touches_map(replicated.change.leaves()));
  replicated.write({.name = "Ada", .slots = replicated.reader.slots});
  EXPECT_FALSE(replicated.binding.touches_map(replicated.change.leaves()));
}

TEST(Maps, APatchGivesTheVeryBytesOfTheWriter) {
  Replicated<Everything> replicated;
  for (const std::uint32_t seed : seeds(200)) {
    Random random(seed);
    Row patched = replicated.row;
    replicated.write(decode<Everything>(random_everything(random)).value());
    for (const std::uint32_t index : replicated.change.blobs) {
      const detail::Blob& blob = replicated.layout.blobs[index];
      if (!blob.is_map) continue;
      std::string set;
      std::string erased;
      diff_map(blob, patched.blobs[index], replicated.row.blobs[index], set, erased);

      ASSERT_TRUE(patch_map(blob, patched.blobs[index], set, erased));
      ASSERT_EQ(patched.blobs[index], replicated.row.blobs[index]);
    }
  }
}

TEST(Maps, APatchHoldsOnlyTheKeysThatChangedAndABadOneChangesNothing) {
  const Replicated<Player> replicated;
  const detail::Blob& slots = replicated.layout.blobs[2];
  const auto bytes = [](std::map<int, Item> map) { return encode(Player{.slots = std::move(map)}).value(); };
  const std::string before = bytes({{1, {1, 0}}, {2, {2, 0}}, {3, {3, 0}}});
  std::string set;
  std::string erased;

  diff_map(slots, before, bytes({{2, {9, 0}}}) + bytes({{1, {1, 0}}}), set, erased);

  EXPECT_EQ(set, bytes({{2, {9, 0}}}));
  EXPECT_EQ(erased, "\x5A\x02\x08\x06");
  std::string map = before;
  EXPECT_FALSE(patch_map(slots, map, set.substr(0, set.size() - 1), erased));
  EXPECT_FALSE(patch_map(slots, map, set, encode(Player{.name = "x"}).value()));
  EXPECT_FALSE(patch_map(replicated.layout.blobs[0], map, "", ""));
  EXPECT_EQ(map, before);
}

TEST(Maps, OfTwoEntriesWithOneKeyTheLastCounts) {
  const Replicated<Player> replicated;
  const auto entry = [](int key, std::uint32_t count) { return encode(Player{.slots = {{key, {count, 0}}}}).value(); };
  std::string map;

  ASSERT_TRUE(patch_map(replicated.layout.blobs[2], map, entry(2, 1) + entry(1, 2) + entry(2, 3), ""));

  EXPECT_EQ(map, entry(1, 2) + entry(2, 3));
}

constexpr std::string_view older_server = R"(
    message Speed { float x = 1; }
    message Hero {
      option (mayfly.component).id = 1001;
      int32 life = 1;
      float shield = 2 [(mayfly.field).precision = 1];
      Speed speed = 6;
      oneof target { uint32 enemy = 13; }
    })";

TEST(Versions, AnOlderServerGetsTheFieldsThatItKnowsAtItsOwnPrecision) {
  Replicated<Player> replicated(model_of(older_server));
  Player player = full_player();
  player.shield = 2.4F;
  player.velocity.x = 0.1F;

  EXPECT_TRUE(replicated.seen_after(player) == (Player{.health = 1, .shield = 2, .velocity = {.x = 0.1F}}));
  player.name = "unknown to the server";
  EXPECT_FALSE(replicated.changes(player));
}

TEST(Versions, LoadAllAlsoResetsTheFieldsThatTheServerLacks) {
  Replicated<Player> replicated(model_of(older_server));
  replicated.write({.health = 9});

  EXPECT_TRUE(replicated.load_over(full_player()) == Player{.health = 9});
}

TEST(Versions, LoadAllOfARowWithNoLeavesGivesADefaultValue) {
  const Replicated<Everything> replicated(model_of("message Bare { option (mayfly.component).id = 1000; }"));
  for (const std::uint32_t seed : seeds(20)) {
    Random random(seed);
    ASSERT_EQ(encode(replicated.load_over(decode<Everything>(random_everything(random)).value())).value(), "");
  }
}

class NewerServer : public testing::Test {
 protected:
  NewerServer() {
    replicated_.row.columns = {5, 77};
    replicated_.row.blobs = {"\x52\x04\x08\x01\x18\x09", slot_1_ + slot_2_, "\xA8\x01\x01", "\xB2\x01\x01x"};
    replicated_.reader = replicated_.load_over(full_player());
  }

  const std::string slot_1_ = "\x5A\x08\x08\x02\x12\x04\x08\x01\x18\x09";
  const std::string slot_2_ = "\x5A\x08\x08\x04\x12\x04\x08\x02\x18\x09";
  Replicated<Player> replicated_{model_of(R"(
      message Item { uint32 count = 1; uint32 rarity = 3; }
      message Player {
        option (mayfly.component).id = 1001;
        int32 health = 1;
        repeated Item bag = 10;
        map<sint32, Item> slots = 11;
        oneof target { uint32 enemy = 13; bool home = 21; }
        int32 mana = 20;
        string title = 22;
      })")};
};

TEST_F(NewerServer, AClientReadsTheFieldsThatItKnows) {
  EXPECT_TRUE(replicated_.reader == (Player{.health = 5, .bag = {{1, 0}}, .slots = {{1, {1, 0}}, {2, {2, 0}}}}));
}

TEST_F(NewerServer, AWriterLeavesAloneWhatItDoesNotKnow) {
  const Row before = replicated_.row;
  Player player = replicated_.reader;
  player.health = 6;

  replicated_.write(player);

  EXPECT_EQ(replicated_.row.columns, (std::vector<std::int64_t>{6, 77}));
  EXPECT_EQ(replicated_.row.blobs, before.blobs);
}

TEST_F(NewerServer, TheEntriesOfAMapKeepWhatTheWriterDoesNotKnow) {
  Player player = replicated_.reader;
  player.slots[2].count = 3;

  replicated_.write(player);

  EXPECT_EQ(replicated_.row.blobs[1], slot_1_ + "\x5a\x08\x08\x04\x12\x04\x18\x09\x08\x03");
}

}  // namespace
}  // namespace mayfly::test
