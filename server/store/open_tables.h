#pragma once

#include <memory>
#include <string>

#include "mayfly/transport/security.h"
#include "store_tables.h"

namespace mayfly::detail {

/// A file, or a postgresql:// URL.
struct StoreLocation {
  StoreLocation(std::string store = {}, KeySource password = {})
      : store(std::move(store)), password(std::move(password)) {}
  StoreLocation(const char* store) : store(store) {}

  std::string store;
  KeySource password;
};

/// A writer creates the store if there is none. Throws StoreError.
std::unique_ptr<StoreTables> open_tables(const StoreLocation& location, bool is_reader);

}  // namespace mayfly::detail
