#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "json_codec.h"
#include "mayfly/core/result.h"

namespace mayfly::detail {

/// `id` is 0 if the file gives none.
using SpawnEntity = std::function<Result<>(std::uint64_t id, ComponentBytes components)>;

/// Validates the whole file, then spawns the entities: first by ascending id, then those without an id in file order.
/// Errors, including those from `spawn`, read "name:line:column: entity: field: cause".
Result<> read_world(const JsonCodec& codec, std::string_view name, std::string_view text, const SpawnEntity& spawn);

/// "name:line:column: field: cause".
std::string describe_error(std::string_view name, std::string_view text, const JsonError& error);

}  // namespace mayfly::detail
