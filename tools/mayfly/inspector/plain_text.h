#pragma once

#include <string_view>

#include "schema/message_type.h"
#include "schema/model.h"
#include "schema/wire.h"

namespace mayfly::tool {

/// Whether the blob is a singular string field.
inline bool is_plain_text(const detail::Blob& blob) {
  const detail::FieldType& field = *blob.parent->find(blob.numbers.front());
  return field.type == detail::ValueType::String && field.shape == detail::Shape::Plain;
}

/// The string in such a blob.
inline std::string_view plain_text_in(std::string_view blob) {
  std::string_view text;
  detail::each_field(blob, [&text](const detail::WireField& field) {
    text = field.payload;
    return true;
  });
  return text;
}

}  // namespace mayfly::tool
