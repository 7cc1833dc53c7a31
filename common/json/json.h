#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// nlohmann-json parses, into a tree of our own. Its tree would forget where a value was written, that a key came twice,
// and the digits of a number, and all three are needed to report a mistake or to keep a value exact.
namespace mayfly::detail {

struct Json {
  enum class Kind : std::uint8_t { Null, Bool, Number, String, List, Object };

  Kind kind = Kind::Null;
  /// A string's content, or a number or a bool as it was written.
  std::string text{};
  /// A list's elements or an object's members.
  std::vector<Json> items{};
  /// Of a member.
  std::string key{};
  /// In bytes, from the start of what was parsed.
  std::size_t offset = 0;
  std::size_t key_offset = 0;

  static Json string(std::string_view text) { return {Kind::String, std::string(text)}; }
  static Json string_or_null(std::string_view text) { return text.empty() ? Json{} : string(text); }
  static Json number(std::uint64_t number) { return {Kind::Number, std::to_string(number)}; }
  static Json boolean(bool value) { return {Kind::Bool, value ? "true" : "false"}; }
  /// Null unless it is finite.
  static Json real(double number);
  static Json list() { return {Kind::List}; }
  static Json object() { return {Kind::Object}; }

  /// Appends a member.
  Json& add(std::string_view name, Json value) &;
  Json&& add(std::string_view name, Json value) && { return std::move(add(name, std::move(value))); }
  /// Null if there is no such member.
  [[nodiscard]] const Json* find(std::string_view name) const;
};

/// A mistake in JSON that a person wrote.
class JsonError : public std::runtime_error {
 public:
  JsonError(std::size_t offset, const std::string& cause) : std::runtime_error(cause), offset_(offset) {}

  [[nodiscard]] std::size_t offset() const { return offset_; }
  /// Puts a field's name, or a subscript, in front of the path to the mistake.
  void enclose(std::string_view step);
  /// "field.path: cause".
  [[nodiscard]] std::string explain() const;

 private:
  std::size_t offset_;
  std::string path_;
};

/// Calls `read`, and says of a mistake that it is within `step`.
template <class Read>
decltype(auto) within(std::string_view step, Read read) {
  try {
    return read();
  } catch (JsonError& error) {
    error.enclose(step);
    throw;
  }
}

/// Takes the elements of a list in the outermost object as they are parsed, so that a large file is never a tree.
struct StreamedList {
  std::string_view key;
  std::function<void(const Json&)> take;
};

/// Throws JsonError.
Json parse_json(std::string_view text, const StreamedList& streamed = {});

/// On one line and in printable ASCII, so that another peer's text cannot drive a terminal.
std::string to_text(const Json& value);

/// Both count from 1, and columns count characters.
struct TextPlace {
  std::size_t line = 1;
  std::size_t column = 1;
};
TextPlace place_of(std::string_view text, std::size_t offset);

// These throw JsonError unless the value is what they ask for.

/// `wanted` completes "expected ...".
[[noreturn]] void mismatch(const Json& value, std::string_view wanted);
/// With no key twice.
void expect_object(const Json& value);
/// With no other keys than these.
void expect_object(const Json& value, std::initializer_list<std::string_view> keys);
const Json& expect_member(const Json& object, std::string_view key);
const std::vector<Json>& expect_list(const Json& value);
const std::string& expect_string(const Json& value);
/// From 1 to `most`, in digits, with or without the quotes that Protobuf's mapping gives 64-bit numbers.
std::uint64_t expect_positive(const Json& value, std::uint64_t most = UINT64_MAX);

}  // namespace mayfly::detail
