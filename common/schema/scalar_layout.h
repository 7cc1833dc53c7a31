#pragma once

#include <cstddef>
#include <vector>

#include "model.h"
#include "scalar.h"

namespace mayfly::detail {

constexpr std::size_t size_of(ValueType scalar) {
  return storage_of(scalar) == Storage::Bool ? 1 : storage_of(scalar) == Storage::Bits64 ? 8 : 4;
}

/// Where the C API keeps a component's columns: in order, each at the next multiple of its size. Generated C# has these
/// offsets compiled in, so the rule cannot change.
struct ScalarLayout {
  explicit ScalarLayout(const ComponentType& type) {
    for (const Column& column : type.columns) {
      const std::size_t width = size_of(column.type);
      offsets.push_back((size + width - 1) / width * width);
      size = offsets.back() + width;
    }
  }

  /// By column.
  std::vector<std::size_t> offsets;
  /// The end of the last column.
  std::size_t size = 0;
};

}  // namespace mayfly::detail
