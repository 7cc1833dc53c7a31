#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "schema/model.h"

// Schemas made at run time, which stand for the other end of a connection.
namespace mayfly::test {

/// Compiles `declarations` as game.proto, in the package `game` and with Mayfly's files imported.
std::string descriptors_of(std::string_view declarations);

std::shared_ptr<const detail::SchemaModel> model_of(std::string_view declarations);

}  // namespace mayfly::test
