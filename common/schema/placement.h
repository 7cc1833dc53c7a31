#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "fields.h"
#include "mayfly/schema/table.h"

namespace mayfly::detail {

/// Finds a field nested in plain messages. The result's `offset` and `member` are relative to the outermost struct.
inline std::optional<FieldTable> place_field(const MessageTable& table, std::span<const std::uint32_t> parent_path,
                                             std::uint32_t number) {
  const FieldTable* outer = find_field(table.fields, parent_path.empty() ? number : parent_path.front());
  if (outer == nullptr) return std::nullopt;
  if (parent_path.empty()) return *outer;
  if (outer->shape != Shape::Plain || outer->type != ValueType::Message) return std::nullopt;

  std::optional<FieldTable> field = place_field(outer->message(), parent_path.subspan(1), number);
  if (field) {
    field->offset += outer->offset;
    field->member = outer->member;
  }
  return field;
}

}  // namespace mayfly::detail
