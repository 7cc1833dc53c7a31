#pragma once

#include <functional>
#include <memory>

#include "shared_store.h"

namespace mayfly::detail {

using ReadSeed = std::function<Result<WorldSeed>()>;

/// open_store(). If the store is shared and `read_seed` is not null, it also adds that world file's entities.
Result<Store*> open_store_with_seed(Server& server, StoreOptions options, const ReadSeed& read_seed);

/// Gives a room its part of a shared store, before its first entity.
ServerStore& attach_store(Server& server, std::shared_ptr<StoreQueue> store, RoomStart start);

/// Throws UsageError for an option that is out of range.
void check_options(const StoreOptions& options);

}  // namespace mayfly::detail
