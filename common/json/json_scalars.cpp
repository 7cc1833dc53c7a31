#include "json_scalars.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/parse_number.h"
#include "schema/descriptor_set.h"

namespace mayfly::detail {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

struct IntegerRange {
  std::int64_t least;
  std::uint64_t most;
};

/// Empty unless the field is an integer.
std::optional<IntegerRange> range_of(const FieldDescriptor& field) {
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_INT32) return IntegerRange{INT32_MIN, INT32_MAX};
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_INT64) return IntegerRange{INT64_MIN, INT64_MAX};
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_UINT32) return IntegerRange{0, UINT32_MAX};
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_UINT64) return IntegerRange{0, UINT64_MAX};
  return std::nullopt;
}

/// Returns `text` without leading zeros. Empty unless `text` is an integer in `range`, in plain digits.
std::optional<std::string> respell(IntegerRange range, const std::string& text) {
  if (const auto number = parse_number<std::uint64_t>(text); number && *number <= range.most)
    return std::to_string(*number);
  const auto number = range.least < 0 && text.starts_with('-') ? parse_number<std::int64_t>(text) : std::nullopt;
  return number && *number >= range.least ? std::optional(std::to_string(*number)) : std::nullopt;
}

/// Joins the names of `item_at(0)`, `item_at(1)` and so on, and ends with "..." after `most` of them.
template <class ItemAt>
std::string list_names(int count, int most, ItemAt item_at) {
  std::string text = count == 0 ? "none" : "";
  for (int index = 0; index < std::min(count, most); ++index)
    text.append(index == 0 ? "" : ", ").append(item_at(index)->name());
  return count > most ? text + ", ..." : text;
}

/// For a wrapper such as Int32Value, the wrapped field. Otherwise `field`.
const FieldDescriptor& unwrapped(const FieldDescriptor& field) {
  const Descriptor* type = field.message_type();
  const bool wraps = type != nullptr && type->file()->name() == wrappers_file;
  return wraps && type->field_count() == 1 ? *type->field(0) : field;
}

std::string describe_message(const Descriptor& type) {
  switch (type.well_known_type()) {
    case Descriptor::WELLKNOWNTYPE_TIMESTAMP:
      return R"(a time such as "2030-01-31T12:00:00Z")";
    case Descriptor::WELLKNOWNTYPE_DURATION:
      return R"(a duration such as "1.5s")";
    case Descriptor::WELLKNOWNTYPE_ANY:
      return R"(an object with the "@type" and the fields of a message in the schema)";
    default:
      return "the JSON form of " + std::string(type.full_name());
  }
}

void refuse_repeated_keys(const Json& value) {
  if (!value.is_structured()) return;
  if (value.is_object()) expect_object(value);
  for (const Json& item : value) refuse_repeated_keys(item);
}

bool has_right_kind(const FieldDescriptor& field, const Json& value) {
  if (value.is_null()) return accepts_null(field);
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) return true;
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_BOOL) return value.is_boolean();
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_STRING) return value.is_string();
  return !value.is_boolean() && !scalar_text(value).empty();
}

}  // namespace

std::string describe_values(const FieldDescriptor& field) {
  const FieldDescriptor& inner = unwrapped(field);
  if (const std::optional<IntegerRange> range = range_of(inner))
    return "a whole number from " + std::to_string(range->least) + " to " + std::to_string(range->most);
  const google::protobuf::EnumDescriptor* values = inner.enum_type();
  switch (inner.cpp_type()) {
    case FieldDescriptor::CPPTYPE_FLOAT:
      return "a number from -3.4e38 to 3.4e38";
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return "a number";
    case FieldDescriptor::CPPTYPE_BOOL:
      return "true or false";
    case FieldDescriptor::CPPTYPE_ENUM:
      return "one of " + list_names(values->value_count(), 12, [&](int index) { return values->value(index); });
    case FieldDescriptor::CPPTYPE_STRING:
      return inner.type() == FieldDescriptor::TYPE_BYTES ? "a string of base64" : "a string";
    default:
      return describe_message(*inner.message_type());
  }
}

std::string describe_fields(const Descriptor& type) {
  return std::string(type.full_name()) + " has " +
         list_names(type.field_count(), 16, [&](int index) { return type.field(index); });
}

bool accepts_null(const FieldDescriptor& field) {
  if (field.enum_type() != nullptr) return field.enum_type()->full_name() == "google.protobuf.NullValue";
  return field.message_type() != nullptr && field.message_type()->well_known_type() == Descriptor::WELLKNOWNTYPE_VALUE;
}

Json checked_scalar(const FieldDescriptor& field, const Json& value) {
  const FieldDescriptor& inner = unwrapped(field);
  if (!has_right_kind(inner, value)) mismatch(value, describe_values(field));
  refuse_repeated_keys(value);

  const std::string text = scalar_text(value);
  if (const std::optional<IntegerRange> range = range_of(inner)) {
    // Protobuf parses anything but plain digits as a double, which is exact only below 2^53.
    if (range->most > UINT32_MAX && std::abs(number_in(value)) >= 0x1p53 && !respell(*range, text))
      mismatch(value, describe_values(field) + " in plain digits");
    // The mapping allows "1e2" and "1.0", but Protobuf 3.21 reads them only without quotes.
    if (text.find_first_of(".eE") != std::string::npos && parse_number<double>(text) && Json::accept(text))
      return verbatim_number(text);
  }
  // Protobuf parses -0 as an integer, which loses the sign.
  const bool is_real = inner.type() == FieldDescriptor::TYPE_FLOAT || inner.type() == FieldDescriptor::TYPE_DOUBLE;
  return is_real && text == "-0" ? verbatim_number("-0.0") : value;
}

std::string checked_key(const FieldDescriptor& key_field, const std::string& key) {
  if (const std::optional<IntegerRange> range = range_of(key_field)) {
    if (const std::optional<std::string> digits = respell(*range, key)) return *digits;
  } else if (key_field.type() == FieldDescriptor::TYPE_STRING || key == "true" || key == "false") {
    return key;
  }
  throw JsonError(&key, "the key must be " + describe_values(key_field));
}

double number_in(const Json& value) {
  const std::string text = scalar_text(value);
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace mayfly::detail
