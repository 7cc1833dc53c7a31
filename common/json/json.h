#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

// Helpers for nlohmann-json. Its full header is slow to compile, so include that only where values are handled.
namespace mayfly::detail {

using Json = nlohmann::ordered_json;
using JsonMember = std::pair<const std::string, Json>;
using JsonKeys = std::initializer_list<std::string_view>;
using JsonMembers = std::vector<std::pair<std::string, Json>>;

/// Builds an object in linear time, and keeps repeated keys. Json's own insertion searches and copies the members.
Json object_of(JsonMembers members);
/// Empty unless `value` is an object.
std::span<const JsonMember> members_of(const Json& value);
/// Null if there is no such member.
const Json* find_member(const Json& value, std::string_view key);

/// A number that keeps its exact text, such as "0.700" or "-0". It is stored as a binary value, which JSON lacks.
Json verbatim_number(std::string_view text);
Json string_or_null(std::string_view text);

/// One line of printable ASCII, so that a peer's text cannot send escape sequences to a terminal.
std::string to_text(const Json& value);
/// The same as to_text() for a string.
std::string quote_json(std::string_view text);
/// A string's content, or the text of a number or a bool. Empty for other values.
std::string scalar_text(const Json& value);

/// A byte offset in the text, or the address of a value or a key in a JsonDocument.
using JsonPlace = std::variant<std::size_t, const Json*, const std::string*>;

/// An error in JSON input.
class JsonError : public std::runtime_error {
 public:
  JsonError(JsonPlace at, const std::string& cause) : std::runtime_error(cause), place(at) {}

  /// Valid once the error has left JsonDocument::read().
  [[nodiscard]] std::size_t offset() const { return std::get<std::size_t>(place); }
  /// Prepends a field name or a subscript to the error's path.
  void enclose(std::string_view step);
  /// "field.path: cause".
  [[nodiscard]] std::string explain() const;

  JsonPlace place;

 private:
  std::string path_;
};

/// Calls `read`, and prepends `step` to the path of any JsonError.
template <class Read>
decltype(auto) within(std::string_view step, Read read) {
  try {
    return read();
  } catch (JsonError& error) {
    error.enclose(step);
    throw;
  }
}

/// Both count from 1. Columns count characters, not bytes.
struct TextPlace {
  std::ptrdiff_t line;
  std::ptrdiff_t column;
};
TextPlace place_of(std::string_view text, std::size_t offset);

/// Throws "expected `wanted`, but found `value`".
[[noreturn]] void mismatch(const Json& value, std::string_view wanted);

// These throw JsonError if the value is not as expected.

/// Refuses repeated keys.
void expect_object(const Json& value);
/// Also refuses keys other than `keys`.
void expect_object(const Json& value, JsonKeys keys);
const Json& expect_member(const Json& object, std::string_view key);
std::span<const Json> expect_list(const Json& value);
const std::string& expect_string(const Json& value);
/// An integer from 1 to `most`, quoted or not. Below 2^53 it may be written like 1.0 or 1e2.
std::uint64_t expect_positive(const Json& value, std::uint64_t most = UINT64_MAX);

}  // namespace mayfly::detail
