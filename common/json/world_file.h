#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "json_codec.h"
#include "mayfly/core/result.h"

namespace mayfly::detail {

/// The id is 0 where the file gives none.
using SpawnEntity = std::function<Result<>(std::uint64_t id, ComponentBytes components)>;

/// Checks all of a world file, and only then spawns its entities: by ascending id, and then those without one in the
/// file's order. An error, from `spawn` too, reads "name:line:column: entity: field: cause".
Result<> read_world(const JsonCodec& codec, std::string_view name, std::string_view text, const SpawnEntity& spawn);

/// "name:line:column: field: cause".
std::string describe_mistake(std::string_view name, std::string_view text, const JsonError& error);

}  // namespace mayfly::detail
