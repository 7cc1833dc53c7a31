#pragma once

// The work of `mayfly store`. All of it throws StoreError, and none replaces a file.

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>

#include "schema/model.h"

namespace mayfly::detail {

/// Prints one state of a store, which a server may be using. With `as_world` that is a world file, which has only the
/// loaded entities and what the latest schema knows of them.
void export_store(const std::string& store, bool as_world, std::ostream& out);

struct ImportOrder {
  std::string store;
  /// An export, or a world file.
  std::string source;
  // Only a world file takes these.
  std::shared_ptr<const SchemaModel> model{};
  std::uint32_t data_version = 0;
};
/// Fills a store that is absent or new, and returns with how many entities.
std::size_t import_store(const ImportOrder& order);

/// Checks a store, which a server may be using, and copies one state of it.
void back_up_store(const std::string& store, const std::string& copy);

/// Lets a store that has lost its last commits be used again, if the rest is whole. Returns what it found, in words.
std::string accept_store_loss(const std::string& store);

}  // namespace mayfly::detail
