#pragma once

// The implementation of `mayfly store`. Every function may throw StoreError, and none overwrites a file.

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>

#include "open_tables.h"
#include "schema/model.h"

namespace mayfly::detail {

/// Prints a snapshot of a store, which may be in use by a server. With `as_world`, the output is a world file: only the
/// loaded entities of `room`, and only the fields that the latest schema knows.
void export_store(const StoreLocation& store, bool as_world, std::ostream& out, const std::string& room = {});

struct ImportOptions {
  StoreLocation store;
  /// An export, or a world file.
  std::string source;
  // Used only for a world file.
  std::shared_ptr<const SchemaModel> model{};
  std::uint32_t data_version = 0;
};
/// Imports into a store that is absent or new, and returns the number of entities.
std::size_t import_store(const ImportOptions& order);

/// Validates a store, which may be in use by a server, and copies a snapshot of it into an SQLite file.
void back_up_store(const StoreLocation& store, const std::string& copy);

/// Makes a store that has lost its last commits usable again, if the rest is intact. Returns a report for the user.
std::string accept_store_loss(const std::string& store);

}  // namespace mayfly::detail
