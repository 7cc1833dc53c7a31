#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include <mayfly/schema/row.h>
#include "schema/model.h"

namespace mayfly::detail {

/// Keeps floats that were stored under a finer precision than this build's, until the game changes them. All bytes here
/// are valid.
class FinerValues {
 public:
  [[nodiscard]] bool differs_when_rounded(const ComponentType& type, std::string_view stored);
  /// The bytes of `fresh`, with the stored float wherever that rounds to the fresh one.
  [[nodiscard]] std::string keep(const ComponentType& type, std::string_view stored, RowView fresh);

 private:
  /// The same layout with no precisions.
  const ComponentType& exact_type(const ComponentType& type);

  std::map<std::uint32_t, ComponentType> exact_types_;
  Row exact_;
  Row rounded_;
};

}  // namespace mayfly::detail
