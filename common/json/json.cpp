#include "json.h"

#include <algorithm>
#include <set>

#include "base/byte_order_mark.h"
#include "base/parse_number.h"
#include "base/printable.h"

namespace mayfly::detail {

Json& Json::add(std::string_view name, Json value) & {
  items.emplace_back(std::move(value)).key = name;
  return *this;
}

const Json* Json::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Json::key);
  return found != items.end() ? &*found : nullptr;
}

void JsonError::enclose(std::string_view step) {
  if (!path_.empty() && !path_.starts_with('[')) path_.insert(0, 1, '.');
  path_.insert(0, printable(step));
}

std::string JsonError::explain() const { return path_.empty() ? what() : path_ + ": " + what(); }

TextPlace place_of(std::string_view text, std::size_t offset) {
  TextPlace place;
  for (const char byte : without_byte_order_mark(text.substr(0, offset))) {
    const bool continues_a_character = (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
    if (byte == '\n') {
      place = {place.line + 1, 1};
    } else if (!continues_a_character) {
      ++place.column;
    }
  }
  return place;
}

void mismatch(const Json& value, std::string_view wanted) {
  constexpr std::size_t longest_quotation = 60;
  const std::string text = to_text(value);
  throw JsonError(value.offset, "expected " + std::string(wanted) + ", but found " + text.substr(0, longest_quotation) +
                                    (text.size() > longest_quotation ? "..." : ""));
}

void expect_object(const Json& value) {
  if (value.kind != Json::Kind::Object) mismatch(value, "an object");
  std::set<std::string_view> keys;
  for (const Json& member : value.items) {
    if (keys.insert(member.key).second) continue;
    within(member.key, [&] { throw JsonError(member.key_offset, "the key appears twice"); });
  }
}

void expect_object(const Json& value, std::initializer_list<std::string_view> keys) {
  expect_object(value);
  for (const Json& member : value.items) {
    if (std::ranges::find(keys, member.key) != keys.end()) continue;
    std::string known;
    for (const std::string_view key : keys) known.append(known.empty() ? "" : ", ").append(key);
    within(member.key, [&] { throw JsonError(member.key_offset, "no such key; the keys here are " + known); });
  }
}

const Json& expect_member(const Json& object, std::string_view key) {
  const Json* member = object.find(key);
  if (member == nullptr) within(key, [&] { throw JsonError(object.offset, "the key is missing"); });
  return *member;
}

const std::vector<Json>& expect_list(const Json& value) {
  if (value.kind != Json::Kind::List) mismatch(value, "a list");
  return value.items;
}

const std::string& expect_string(const Json& value) {
  if (value.kind != Json::Kind::String) mismatch(value, "a string");
  return value.text;
}

std::uint64_t expect_positive(const Json& value, std::uint64_t most) {
  std::string_view digits = value.text;
  // A script that holds its numbers as doubles writes 1.0, and from 2^53 up may have rounded them.
  if (digits.ends_with(".0")) {
    digits.remove_suffix(2);
    most = std::min(most, (std::uint64_t{1} << 53U) - 1);
  }
  const std::uint64_t number = parse_number<std::uint64_t>(digits).value_or(0);
  if (number == 0 || number > most) mismatch(value, "a whole number from 1 to " + std::to_string(most));
  return number;
}

}  // namespace mayfly::detail
