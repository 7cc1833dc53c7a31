#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include <mayfly/schema/row.h>
#include "schema/model.h"

namespace mayfly::detail {

/// Preserves floats that were stored at a finer precision than this build's, until the game changes them. All input
/// bytes must be valid.
class FinerValues {
 public:
  [[nodiscard]] bool differs_when_rounded(const ComponentType& type, std::string_view stored);
  /// Encodes `fresh`, but keeps each stored float that rounds to the same value as the fresh one.
  [[nodiscard]] std::string keep(const ComponentType& type, std::string_view stored, RowView fresh);

 private:
  /// A copy of `type` with every precision set to exact.
  const ComponentType& exact_type(const ComponentType& type);

  std::map<std::uint32_t, ComponentType> exact_types_;
  Row exact_;
  Row rounded_;
};

}  // namespace mayfly::detail
