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

/// The store's blocking disk work, which runs off the tick thread.
class Committer {
 public:
  struct Outcome {
    Result<> committed;
    /// One result of StoreFile::find_key() for each key passed to commit().
    std::vector<std::vector<StoredEntity>> found;
    Duration time{};
  };

  /// `carrying` is keyed by component id.
  Committer(StoreFile file, const SchemaModel& model, KeptDetail kept, std::map<std::uint32_t, Carrying> carrying)
      : file_(std::move(file)), model_(model), kept_(std::move(kept)), carrying_(std::move(carrying)) {}

  /// Must not be used during a commit.
  [[nodiscard]] StoreFile& file() { return file_; }

  /// Writes the batch, and clears it on success. Then looks up `keys`, in the same transaction.
  Outcome commit(Batch& batch, const StoreFile::Summary& summary, const std::vector<std::string>& keys);

 private:
  void take(const Batch& batch, const Batch::Step& step);
  /// Encodes a row, keeping the stored value's unknown fields and finer floats.
  std::string merged(std::uint64_t entity, const ComponentType& type, RowView row, const std::string& unknown_fields);

  StoreFile file_;
  const SchemaModel& model_;
  KeptDetail kept_;
  std::map<std::uint32_t, Carrying> carrying_;
  FinerValues finer_values_;
};

}  // namespace mayfly::detail
