#include "mayfly/schema/codec.h"

#include <everything.mayfly.h>
#include <google/protobuf/message.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <string>

#include "random_input.h"
#include "schema/validate.h"
#include "schema/wire.h"
#include "support/seeds.h"

namespace mayfly::test {
namespace {

using namespace std::string_literals;
using detail::max_nesting;
using everything::Everything;
using everything::Lists;
using everything::Maps;
using everything::Mood;
using everything::Scalars;
using everything::Tree;

bool is_valid(const std::string& type, std::string_view bytes) {
  return detail::is_valid(*detail::SchemaAccess::model(everything::schema())->find_message("everything." + type),
                          bytes);
}

bool protobuf_reads(const std::string& type, const std::string& bytes) {
  return dynamic_message(type)->ParseFromString(bytes);
}

std::string delimited(std::uint32_t number, std::string_view payload) {
  std::string bytes;
  detail::DelimitedField field(bytes, number);
  bytes += payload;
  field.finish();
  return bytes;
}

/// `innermost` as the content of Tree.next, so many levels down.
std::string nest(int levels, std::string innermost) {
  for (; levels != 0; --levels) innermost = delimited(2, innermost);
  return innermost;
}

// A round trip would pass with two members swapped in a table. This would not.
TEST(Codec, EachMemberIsTheFieldOfItsName) {
  const Everything value{
      .last = 7,
      .scalars = {1.5, 2.5F, -3, -4, 5, 6, -7, -8, 9, 10, -11, -12, true, "text", "\xFF", Mood::LOWEST},
      .lists = {.of_bool = {true, false}, .of_string = {"", "b"}, .moods = {Mood::CROSS}, .unpacked = {-1, 1}},
      .maps = {.by_int32 = {{-1, 0.5}, {0, 0}}, .by_string = {{"oak", {.value = 1}}}},
      .optionals = {.number = 0, .text = "", .scalars = Scalars{}},
      .well_known = {.time = {.seconds = 9}, .maybe_flag = false, .maybe_text = "t", .wrapped = {{2.0F}}},
      .tree = {.next = Tree{}, .children = {{.value = 2}}, .link = Tree::LinkedCase{Tree{.value = 3}}},
      .ping = {.pong = everything::Pong{.count = 4}, .pongs = {}},
      .nested = {.kind = Everything::Nested::Kind::FANCY},
      .imported = {.colour = other::library::Colour::RED},
      .choice = Everything::NumberCase{0}};
  const auto expected = dynamic_message("Everything");
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(R"(
      last: 7
      scalars { a_double: 1.5 a_float: 2.5 a_int32: -3 a_int64: -4 a_uint32: 5 a_uint64: 6 a_sint32: -7 a_sint64: -8
                a_fixed32: 9 a_fixed64: 10 a_sfixed32: -11 a_sfixed64: -12 a_bool: true a_string: "text"
                a_bytes: "\377" mood: LOWEST }
      lists { of_bool: [true, false] of_string: ["", "b"] moods: ANGRY unpacked: [-1, 1] }
      maps { by_int32 { key: -1 value: 0.5 } by_int32 {} by_string { key: "oak" value { value: 1 } } }
      optionals { number: 0 text: "" scalars {} }
      well_known { time { seconds: 9 } maybe_flag {} maybe_text { value: "t" } wrapped { value: 2 } }
      tree { next {} children { value: 2 } linked { value: 3 } }
      ping { pong { count: 4 } }
      nested { kind: FANCY }
      imported { colour: RED }
      number: 0)",
                                                            expected.get()));

  EXPECT_EQ(encode(value).value(), serialise(*expected));
  EXPECT_TRUE(decode<Everything>(serialise(*expected)).value() == value);
}

TEST(Codec, ADefaultValueIsNoBytes) {
  EXPECT_EQ(encode(Everything{}).value(), "");
  EXPECT_TRUE(decode<Everything>({}).value() == Everything{});
}

TEST(Codec, ReadsWhatDynamicMessageWritesAndTheReverse) {
  for (const std::uint32_t seed : seeds(300)) {
    Random random(seed);
    const std::string theirs = random_everything(random);
    ASSERT_TRUE(is_valid("Everything", theirs));

    const std::string ours = encode(decode<Everything>(theirs).value()).value();

    ASSERT_EQ(ours, theirs);
    ASSERT_TRUE(protobuf_reads("Everything", ours));
  }
}

TEST(Codec, JoinedMessagesMergeAsInProtobuf) {
  for (const std::uint32_t seed : seeds(100)) {
    Random random(seed);
    std::string joined = random_everything(random);
    joined += random_everything(random);
    const auto merged = dynamic_message("Everything");
    ASSERT_TRUE(merged->ParseFromString(joined));

    ASSERT_EQ(encode(decode<Everything>(joined).value()).value(),
              encode(decode<Everything>(merged->SerializeAsString()).value()).value());
  }
}

TEST(Codec, MutatedBytesAreRefusedOrReadAsProtobufReadsThem) {
  int accepted = 0;
  int refused = 0;
  for (const std::uint32_t seed : seeds(100)) {
    Random random(seed);
    const std::string original = random_everything(random);
    for (int mutation = 0; mutation < 40; ++mutation) {
      const std::string bytes = random.mutate(original);
      const Result<Everything> decoded = decode<Everything>(bytes);
      ASSERT_EQ(is_valid("Everything", bytes), decoded.has_value()) << testing::PrintToString(bytes);
      ++(decoded ? accepted : refused);
      if (!decoded) continue;

      const auto theirs = dynamic_message("Everything");
      ASSERT_TRUE(theirs->ParseFromString(bytes)) << testing::PrintToString(bytes);
      theirs->DiscardUnknownFields();
      ASSERT_EQ(encode(*decoded).value(), encode(decode<Everything>(theirs->SerializeAsString()).value()).value());
    }
  }
  EXPECT_GT(accepted, 4 * std::ssize(seeds(100)));
  EXPECT_GT(refused, 4 * std::ssize(seeds(100)));
}

TEST(Codec, RefusesBrokenFraming) {
  for (const std::string& bytes : {
           "\x08"s,                                              // no value
           "\x08\x80"s,                                          // half a varint
           "\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"s,  // a varint of 11 bytes
           "\x00\x00"s,                                          // field 0
           "\x0E\x00"s,                                          // wire type 6
           "\x12\x05\x08"s,                                      // a length past the end
           "\x12\xFF\xFF\xFF\xFF\x0F"s,                          // a length past 2 GiB
           "\x0B"s,                                              // a group with no end
           "\x0C"s,                                              // an end with no group
           "\x0B\x14"s,                                          // the end of another group
           "\x88\x80\x80\x80\x80\x00\x01"s,                      // a tag padded to 6 bytes
           "\x12\x80\x80\x80\x80\x80\x00"s,                      // a length padded to 6 bytes
       }) {
    SCOPED_TRACE(testing::PrintToString(bytes));
    EXPECT_FALSE(protobuf_reads("Tree", bytes));
    EXPECT_FALSE(is_valid("Tree", bytes));
    const Result<Tree> decoded = decode<Tree>(bytes);
    EXPECT_TRUE(!decoded && decoded.error().code == ErrorCode::Malformed);
  }
}

TEST(Codec, SkipsUnknownFieldsGroupsAndWrongWireTypes) {
  const std::string bytes = "\x08\x05"s + delimited(99, "\xFF") + "\x7B\x08\x01\x7C" + delimited(1, "x") + "\x10\x01";

  EXPECT_TRUE(decode<Tree>(bytes).value() == Tree{.value = 5});
}

TEST(Codec, ReadsAListPackedOrNot) {
  EXPECT_EQ(decode<Lists>("\x18\x01"s + delimited(3, "\x02\x03")).value().of_int32, (std::vector{1, 2, 3}));
  EXPECT_EQ(decode<Lists>(delimited(18, "\x01\x02")).value().unpacked, (std::vector{-1, 1}));
  EXPECT_FALSE(decode<Lists>(delimited(2, "abc")));
}

TEST(Codec, AMapEntryMayLackAHalfOrHaveThemSwapped) {
  const std::string bytes = delimited(8, "\x10\x07\x08\x01") + delimited(8, "\x08\x02") + delimited(8, "\x10\x03");

  EXPECT_EQ(decode<Tree>(bytes).value().counts, (std::map<int, int>{{0, 3}, {1, 7}, {2, 0}}));
}

TEST(Nesting, EachKindOfRecursionStopsAtTheLimit) {
  struct Kind {
    int cost;
    Tree (*wrap)(const Tree&);
  };
  for (const Kind& kind : {Kind{1, [](const Tree& inner) { return Tree{.next = inner}; }},
                           Kind{1, [](const Tree& inner) { return Tree{.children = {inner}}; }},
                           Kind{1, [](const Tree& inner) { return Tree{.link = Tree::LinkedCase{inner}}; }},
                           Kind{2, [](const Tree& inner) { return Tree{.named = {{"", inner}}}; }}}) {
    Tree tree{.value = 1};
    for (int depth = 0; depth < max_nesting; depth += kind.cost) tree = kind.wrap(tree);
    const std::string bytes = encode(tree).value();
    EXPECT_TRUE(decode<Tree>(bytes).value() == tree);
    EXPECT_TRUE(is_valid("Tree", bytes));
    EXPECT_TRUE(protobuf_reads("Tree", bytes));

    const Result<std::string> too_deep = encode(Tree{.next = tree});
    EXPECT_TRUE(!too_deep && too_deep.error().code == ErrorCode::LimitExceeded);
    EXPECT_FALSE(decode<Tree>(nest(1, bytes)));
    EXPECT_FALSE(is_valid("Tree", nest(1, bytes)));
  }
}

TEST(Nesting, WhatIsDecodedAtTheLimitCanBeEncodedAgain) {
  for (const std::string& innermost : {delimited(4, ""), delimited(8, ""), delimited(7, ""), delimited(3, "")}) {
    const Tree tree = decode<Tree>(nest(max_nesting - 1, innermost)).value();

    EXPECT_TRUE(decode<Tree>(encode(tree).value()).value() == tree);
  }
}

TEST(Nesting, ThousandsOfLevelsDoNotOverflowTheStack) {
  for (const std::string& bytes : {nest(20'000, ""), std::string(1'000'000, '\x7B')}) {
    EXPECT_FALSE(decode<Tree>(bytes));
    EXPECT_FALSE(is_valid("Tree", bytes));
  }
}

TEST(Nesting, UnknownGroupsCannotTakeAValidValuePastProtobufsLimit) {
  for (std::size_t groups = 0; groups <= 100; ++groups) {
    const std::string bytes = nest(max_nesting, std::string(groups, '\x7B') + std::string(groups, '\x7C'));

    ASSERT_TRUE(!is_valid("Tree", bytes) || protobuf_reads("Tree", bytes)) << groups << " groups";
  }
}

TEST(Utf8, ABrokenStringIsRefusedWhenReadAndMendedWhenWritten) {
  const std::string mark = "\uFFFD";
  for (const auto& [broken, mended] : std::map<std::string, std::string>{
           {"a\xFFz", "a" + mark + "z"},
           {"\x80", mark},
           {"\xE2\x82", mark},                               // cut short
           {"\xC0\x80", mark + mark},                        // overlong
           {"\xE0\x9F\xBF", mark + mark + mark},             // overlong
           {"\xED\xA0\x80", mark + mark + mark},             // a surrogate
           {"\xF4\x90\x80\x80", mark + mark + mark + mark},  // past U+10FFFF
       }) {
    SCOPED_TRACE(testing::PrintToString(broken));
    EXPECT_FALSE(decode<Scalars>(delimited(14, broken)));
    EXPECT_FALSE(is_valid("Scalars", delimited(14, broken)));
    EXPECT_FALSE(decode<Maps>(delimited(12, delimited(1, broken))));
    EXPECT_FALSE(is_valid("Maps", delimited(12, delimited(1, broken))));

    const Scalars read = decode<Scalars>(encode(Scalars{.a_string = broken, .a_bytes = broken}).value()).value();
    EXPECT_EQ(read.a_string, mended);
    EXPECT_EQ(read.a_bytes, broken);
  }
}

TEST(Box, IsCopiedAndComparedByValue) {
  const Tree original{.next = Tree{.value = 1, .next = Tree{.value = 2}}};
  Tree copy = original;
  EXPECT_TRUE(copy == original);

  copy.next = copy.next->next;

  EXPECT_EQ(copy.next->value, 2);
  EXPECT_EQ(original.next->value, 1);
  EXPECT_FALSE(Tree{.next = Tree{}} == Tree{});
}

TEST(Box, AnEmptyOneInAOneofStillChoosesItsCase) {
  const Tree read = decode<Tree>(encode(Tree{.link = Tree::LinkedCase{}}).value()).value();

  EXPECT_TRUE(read == Tree{.link = Tree::LinkedCase{Tree{}}});
}

}  // namespace
}  // namespace mayfly::test
