#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "mayfly/core/authority.h"
#include "mayfly/core/lifetime.h"

namespace mayfly {

/// A handle to an entity in one World. It is meaningless to another peer: send an EntityId instead.
struct Entity {
  std::uint32_t index{};
  /// Changes when the index is reused, so that a stale handle can be detected. 0 is the null handle.
  std::uint32_t generation{};

  explicit operator bool() const { return generation != 0; }
  auto operator<=>(const Entity&) const = default;
};

}  // namespace mayfly

template <>
struct std::hash<mayfly::Entity> {
  std::size_t operator()(mayfly::Entity entity) const noexcept {
    return std::hash<std::uint64_t>{}(std::uint64_t{entity.generation} << 32U | entity.index);
  }
};
