#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/schema/table.h"
#include "model.h"

namespace mayfly::detail {

/// Converts between one blob of a row and the part of a struct that it stands for.
class BlobBinding {
 public:
  enum class Comparison : std::uint8_t { Same, Changed, TooDeep };

  BlobBinding(const Blob& blob, const MessageTable& table);

  /// Whether the struct has such a part. Nothing else may be called if not.
  [[nodiscard]] bool is_bound() const { return !fields_.empty(); }
  [[nodiscard]] std::uint32_t member() const { return fields_.front().member; }
  [[nodiscard]] std::size_t offset() const { return fields_.front().offset; }
  [[nodiscard]] bool is_direct_map() const { return blob_->is_map && blob_->parent_path.empty(); }

  /// After Changed, `bytes` is the new blob.
  Comparison compare(const void* value, std::string_view base, std::string& bytes) const;
  [[nodiscard]] bool load(std::string_view bytes, void* value) const;

 private:
  [[nodiscard]] int depth() const { return static_cast<int>(blob_->parent_path.size()); }
  /// Appends `base` as this struct would have written it.
  bool rewrite(std::string_view base, std::string& out) const;
  Comparison compare_map(std::string_view base, std::string& bytes) const;

  const Blob* blob_;
  const MessageTable* table_;
  /// Those of the blob's fields that the struct has, placed within the whole struct.
  std::vector<FieldTable> fields_;
};

}  // namespace mayfly::detail
