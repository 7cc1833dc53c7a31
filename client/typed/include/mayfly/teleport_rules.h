#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "mayfly/timeline/row_blender.h"

namespace mayfly::detail {

/// On a client's connection entity: the rule of each component's InterpolationSystem, which prediction follows too.
struct TeleportRules {
  std::map<std::uint32_t, std::weak_ptr<const RowTeleports>> by_component;
};

}  // namespace mayfly::detail
