#pragma once

#include <google/protobuf/descriptor.h>

#include <string>

#include "json.h"

// Checks for the leaves of a message: numbers, strings, enums and well-known types.
namespace mayfly::detail {

/// Describes the valid values, to follow "expected " in an error.
std::string describe_values(const google::protobuf::FieldDescriptor& field);

/// "game.Item has count, weight".
std::string describe_fields(const google::protobuf::Descriptor& type);

/// Whether JSON's null is a value of the field's type: a google.protobuf.Value or NullValue.
bool accepts_null(const google::protobuf::FieldDescriptor& field);

/// Returns the value to pass to Protobuf's parser. Throws JsonError for a value that the parser would misread.
Json checked_scalar(const google::protobuf::FieldDescriptor& field, const Json& value);

/// The canonical form of a map key, such as "1" for "01". Throws JsonError.
std::string checked_key(const google::protobuf::FieldDescriptor& key_field, const std::string& key);

/// The value of a number or a numeric string, including "NaN" and "Infinity". Otherwise 0.
double number_in(const Json& value);

}  // namespace mayfly::detail
