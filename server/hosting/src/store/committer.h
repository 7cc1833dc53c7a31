#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "mayfly/core/time.h"
#include "store/batch.h"
#include "store/store_file.h"

namespace mayfly::detail {

/// The store's work that waits for the disk, and so is done off the tick's thread.
class Committer {
 public:
  struct Outcome {
    Result<> committed;
    /// For each key.
    std::vector<std::optional<StoredEntity>> found;
    Duration time{};
  };

  Committer(StoreFile file, const SchemaModel& model, std::set<std::uint32_t> with_unknown_fields)
      : file_(std::move(file)), model_(model), with_unknown_fields_(std::move(with_unknown_fields)) {}

  /// Writes the batch and clears it, unless that fails. The keys are looked up after its changes.
  Outcome commit(Batch& batch, const StoreFile::Summary& summary, const std::vector<std::string>& keys);

 private:
  void take(const Batch& batch, const Batch::Step& step);

  StoreFile file_;
  const SchemaModel& model_;
  std::set<std::uint32_t> with_unknown_fields_;
};

}  // namespace mayfly::detail
