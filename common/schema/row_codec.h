#pragma once

#include <string>
#include <string_view>

#include <mayfly/schema/row.h>
#include "model.h"

// Converts between a component's standard Protobuf bytes and its row, without generated code.
namespace mayfly::detail {

/// Quantises as a Binding would, and drops unknown fields except inside blobs. Returns false if `bytes` is malformed.
[[nodiscard]] bool decode_row(const ComponentType& type, std::string_view bytes, Row& row);

std::string encode_row(const ComponentType& type, RowView row);

/// The scalar that a column stands for. A quantised float becomes its bits.
std::int64_t from_column(const Column& column, std::int64_t value);
std::int64_t to_column(const Column& column, std::int64_t scalar);

}  // namespace mayfly::detail
