#pragma once

#include <string>
#include <string_view>

#include <mayfly/schema/row.h>
#include "model.h"

// Converts between a component's standard Protobuf bytes and its row, with no C++ type.
namespace mayfly::detail {

/// Rounds as a Binding would, and drops fields that the type lacks, except inside a blob. False means that `bytes` is
/// malformed.
[[nodiscard]] bool decode_row(const ComponentType& type, std::string_view bytes, Row& row);

std::string encode_row(const ComponentType& type, RowView row);

}  // namespace mayfly::detail
