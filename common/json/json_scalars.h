#pragma once

#include <google/protobuf/descriptor.h>

#include <string>

#include "json.h"

// The values that have no fields of their own in JSON: numbers, text, enums, and the well-known types.
namespace mayfly::detail {

/// What the field takes, in words that complete "expected ...".
std::string describe_values(const google::protobuf::FieldDescriptor& field);

/// "game.Item has count, weight".
std::string describe_fields(const google::protobuf::Descriptor& type);

/// Whether JSON's null is a value of the field's type: a google.protobuf.Value or NullValue.
bool accepts_null(const google::protobuf::FieldDescriptor& field);

/// Throws JsonError for what Protobuf's parser would take but misread, and returns what to give it.
Json checked_scalar(const google::protobuf::FieldDescriptor& field, const Json& value);

/// The one spelling of a member's key as a key of a map. Throws JsonError.
std::string checked_key(const google::protobuf::FieldDescriptor& key_field, const std::string& key);

/// Of a number or a string, "NaN" and "Infinity" included; 0 if it is not a number.
double number_in(const Json& value);

}  // namespace mayfly::detail
