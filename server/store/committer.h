#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "adoption.h"
#include "batch.h"
#include "finer_values.h"
#include "mayfly/core/time.h"
#include "store_file.h"
#include "unknown_fields.h"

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

  /// `carrying` is by component.
  Committer(StoreFile file, const SchemaModel& model, KeptDetail kept, std::map<std::uint32_t, Carrying> carrying)
      : file_(std::move(file)), model_(model), kept_(std::move(kept)), carrying_(std::move(carrying)) {}

  /// Not during a commit.
  [[nodiscard]] StoreFile& file() { return file_; }

  /// Writes the batch and clears it, unless that fails. The keys are looked up after its changes.
  Outcome commit(Batch& batch, const StoreFile::Summary& summary, const std::vector<std::string>& keys);

 private:
  void take(const Batch& batch, const Batch::Step& step);
  /// The bytes of a row, with the detail of the stored value that the row cannot hold.
  std::string merged(std::uint64_t entity, const ComponentType& type, RowView row, const std::string& unknown_fields);

  StoreFile file_;
  const SchemaModel& model_;
  KeptDetail kept_;
  std::map<std::uint32_t, Carrying> carrying_;
  FinerValues finer_values_;
};

}  // namespace mayfly::detail
