#include "json_scalars.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "base/parse_number.h"

namespace mayfly::detail {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

template <class Integer>
std::string range_of() {
  return "a whole number from " + std::to_string(std::numeric_limits<Integer>::min()) + " to " +
         std::to_string(std::numeric_limits<Integer>::max());
}

template <class Integer>
std::optional<std::string> respell_as(const std::string& text) {
  const std::optional<Integer> number = parse_number<Integer>(text);
  return number ? std::optional(std::to_string(*number)) : std::nullopt;
}

/// Nothing unless `text` is a value of the field in plain digits.
std::optional<std::string> respell(const FieldDescriptor& field, const std::string& text) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return respell_as<std::int32_t>(text);
    case FieldDescriptor::CPPTYPE_INT64:
      return respell_as<std::int64_t>(text);
    case FieldDescriptor::CPPTYPE_UINT32:
      return respell_as<std::uint32_t>(text);
    default:
      return respell_as<std::uint64_t>(text);
  }
}

std::string describe_enum(const google::protobuf::EnumDescriptor& type) {
  constexpr int most_listed = 12;
  std::string text = "one of ";
  for (int index = 0; index < std::min(type.value_count(), most_listed); ++index) {
    text.append(index == 0 ? "" : ", ").append(type.value(index)->name());
  }
  return type.value_count() > most_listed ? text + ", ..." : text;
}

/// The field that a wrapper such as Int32Value stands for; otherwise the field itself.
const FieldDescriptor& unwrapped(const FieldDescriptor& field) {
  const Descriptor* type = field.message_type();
  const bool wraps = type != nullptr && type->file()->name() == "google/protobuf/wrappers.proto";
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
  if (value.kind == Json::Kind::Object) expect_object(value);
  for (const Json& item : value.items) refuse_repeated_keys(item);
}

bool has_right_kind(const FieldDescriptor& field, const Json& value) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return value.kind != Json::Kind::Null ||
             field.message_type()->well_known_type() == Descriptor::WELLKNOWNTYPE_VALUE;
    case FieldDescriptor::CPPTYPE_BOOL:
      return value.kind == Json::Kind::Bool;
    case FieldDescriptor::CPPTYPE_STRING:
      return value.kind == Json::Kind::String;
    default:
      return value.kind == Json::Kind::Number || (value.kind == Json::Kind::String && !value.text.empty());
  }
}

}  // namespace

std::string describe_values(const FieldDescriptor& field) {
  const FieldDescriptor& inner = unwrapped(field);
  switch (inner.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return range_of<std::int32_t>();
    case FieldDescriptor::CPPTYPE_INT64:
      return range_of<std::int64_t>();
    case FieldDescriptor::CPPTYPE_UINT32:
      return range_of<std::uint32_t>();
    case FieldDescriptor::CPPTYPE_UINT64:
      return range_of<std::uint64_t>();
    case FieldDescriptor::CPPTYPE_FLOAT:
      return "a number from -3.4e38 to 3.4e38";
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return "a number";
    case FieldDescriptor::CPPTYPE_BOOL:
      return "true or false";
    case FieldDescriptor::CPPTYPE_ENUM:
      return describe_enum(*inner.enum_type());
    case FieldDescriptor::CPPTYPE_STRING:
      return inner.type() == FieldDescriptor::TYPE_BYTES ? "a string of base64" : "a string";
    default:
      return describe_message(*inner.message_type());
  }
}

Json checked_scalar(const FieldDescriptor& field, const Json& value) {
  const FieldDescriptor& inner = unwrapped(field);
  if (!has_right_kind(inner, value)) mismatch(value, describe_values(field));
  refuse_repeated_keys(value);

  const FieldDescriptor::CppType type = inner.cpp_type();
  // Anything but plain digits in range goes through a double, which would round it.
  constexpr double exact_below = 0x1p53;
  if ((type == FieldDescriptor::CPPTYPE_INT64 || type == FieldDescriptor::CPPTYPE_UINT64) &&
      std::abs(number_in(value)) >= exact_below && !respell(inner, value.text)) {
    mismatch(value, describe_values(field) + " in plain digits");
  }
  // As an integer, it would lose its sign.
  if ((type == FieldDescriptor::CPPTYPE_FLOAT || type == FieldDescriptor::CPPTYPE_DOUBLE) && value.text == "-0") {
    return {Json::Kind::Number, "-0.0"};
  }
  return value;
}

std::string checked_key(const FieldDescriptor& key_field, const Json& member) {
  std::optional<std::string> key;
  if (key_field.cpp_type() == FieldDescriptor::CPPTYPE_STRING) return member.key;
  if (key_field.cpp_type() != FieldDescriptor::CPPTYPE_BOOL) {
    key = respell(key_field, member.key);
  } else if (member.key == "true" || member.key == "false") {
    key = member.key;
  }
  if (!key) throw JsonError(member.key_offset, "the key must be " + describe_values(key_field));
  return *key;
}

double number_in(const Json& value) {
  double number = 0;
  std::from_chars(value.text.data(), value.text.data() + value.text.size(), number);
  return number;
}

}  // namespace mayfly::detail
