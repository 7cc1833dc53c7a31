#include "json.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>
#include <set>

#include "base/byte_order_mark.h"
#include "base/parse_number.h"
#include "base/printable.h"

namespace mayfly::detail {
namespace {

void append_text(const Json& value, std::string& out) {
  if (value.is_structured()) {
    out += value.is_object() ? '{' : '[';
    for (auto item = value.begin(); item != value.end(); ++item) {
      if (item != value.begin()) out += ", ";
      if (value.is_object()) out.append(quote_json(item.key())).append(": ");
      append_text(*item, out);
    }
    out += value.is_object() ? '}' : ']';
  } else if (value.is_binary()) {
    out.append(value.get_binary().begin(), value.get_binary().end());
  } else {
    out += value.is_string() ? quote_json(expect_string(value)) : value.dump();
  }
}

}  // namespace

Json object_of(JsonMembers members) {
  return Json::object_t(std::make_move_iterator(members.begin()), std::make_move_iterator(members.end()));
}

std::span<const JsonMember> members_of(const Json& value) {
  if (!value.is_object()) return {};
  return value.get_ref<const Json::object_t&>();
}

const Json* find_member(const Json& value, std::string_view key) {
  const auto found = value.find(key);
  return found != value.end() ? &*found : nullptr;
}

Json verbatim_number(std::string_view text) { return Json::binary({text.begin(), text.end()}); }

Json string_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

std::string to_text(const Json& value) {
  std::string text;
  append_text(value, text);
  return text;
}

std::string quote_json(std::string_view text) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
  if (std::ranges::all_of(text, is_plain)) return std::string("\"").append(text).append("\"");
  return Json(text).dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

std::string scalar_text(const Json& value) {
  if (value.is_string()) return expect_string(value);
  return value.is_null() || value.is_structured() ? "" : to_text(value);
}

void JsonError::enclose(std::string_view step) {
  if (!path_.empty() && !path_.starts_with('[')) path_.insert(0, 1, '.');
  path_.insert(0, printable(step));
}

std::string JsonError::explain() const { return path_.empty() ? what() : path_ + ": " + what(); }

TextPlace place_of(std::string_view text, std::size_t offset) {
  const std::string_view before = without_byte_order_mark(text.substr(0, offset));
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  return {std::ranges::count(before, '\n') + 1,
          std::ranges::count_if(before.substr(before.rfind('\n') + 1), starts_character) + 1};
}

void mismatch(const Json& value, std::string_view wanted) {
  constexpr std::size_t longest_quotation = 60;
  const std::string text = to_text(value);
  throw JsonError(&value, "expected " + std::string(wanted) + ", but found " + text.substr(0, longest_quotation) +
                              (text.size() > longest_quotation ? "..." : ""));
}

void expect_object(const Json& value) {
  if (!value.is_object()) mismatch(value, "an object");
  std::set<std::string_view> keys;
  for (const auto& [key, member] : members_of(value)) {
    if (keys.insert(key).second) continue;
    within(key, [&] { throw JsonError(&key, "the key appears twice"); });
  }
}

void expect_object(const Json& value, JsonKeys keys) {
  expect_object(value);
  for (const auto& [key, member] : members_of(value)) {
    if (std::ranges::find(keys, key) != keys.end()) continue;
    std::string known;
    for (const std::string_view name : keys) known.append(known.empty() ? "" : ", ").append(name);
    within(key, [&] { throw JsonError(&key, "no such key; the keys here are " + known); });
  }
}

const Json& expect_member(const Json& object, std::string_view key) {
  const Json* member = find_member(object, key);
  if (member == nullptr) within(key, [&] { throw JsonError(&object, "the key is missing"); });
  return *member;
}

std::span<const Json> expect_list(const Json& value) {
  if (!value.is_array()) mismatch(value, "a list");
  return value.get_ref<const Json::array_t&>();
}

const std::string& expect_string(const Json& value) {
  if (!value.is_string()) mismatch(value, "a string");
  return value.get_ref<const std::string&>();
}

std::uint64_t expect_positive(const Json& value, std::uint64_t most) {
  const std::string text = scalar_text(value);
  std::uint64_t number = parse_number<std::uint64_t>(text).value_or(0);
  // A script that stores numbers as doubles writes 1.0 or 1e2, and may have rounded any from 2^53 up.
  const std::optional<double> real = parse_number<double>(text);
  if (text.find_first_of(".eE") != std::string::npos && real && std::trunc(*real) == *real) {
    most = std::min(most, (std::uint64_t{1} << 53U) - 1);
    number = static_cast<std::uint64_t>(std::clamp(*real, 0.0, 0x1p53));
  }
  if (number == 0 || number > most) mismatch(value, "a whole number from 1 to " + std::to_string(most));
  return number;
}

}  // namespace mayfly::detail
