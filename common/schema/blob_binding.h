#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/schema/table.h"
#include "model.h"

namespace mayfly::detail {

/// Converts between one blob of a row and the corresponding member of a generated struct.
class BlobBinding {
 public:
  enum class Comparison : std::uint8_t { Same, Changed, TooDeep };

  BlobBinding(const Blob& blob, const MessageTable& table);

  /// Whether the struct has a matching member. If not, no other function may be called.
  [[nodiscard]] bool is_bound() const { return !fields_.empty(); }
  [[nodiscard]] std::uint32_t member() const { return fields_.front().member; }
  [[nodiscard]] std::size_t offset() const { return fields_.front().offset; }
  [[nodiscard]] bool is_direct_map() const { return blob_->is_map && blob_->parent_path.empty(); }

  [[nodiscard]] bool is_list() const { return fields_.front().shape == Shape::Repeated; }

  /// The member's bytes, rounded. Empty if it nests too deeply.
  [[nodiscard]] std::string encode(const void* value) const;
  /// Compares the struct's member with `base`. If the result is Changed, `bytes` holds the new blob.
  Comparison compare(const void* value, std::string_view base, std::string& bytes) const;
  [[nodiscard]] bool load(std::string_view bytes, void* value) const;

 private:
  [[nodiscard]] int depth() const { return static_cast<int>(blob_->parent_path.size()); }
  [[nodiscard]] bool encode(const void* value, std::string& bytes) const;
  /// Decodes `base` into a scratch struct, and appends the re-encoded bytes to `out`.
  bool rewrite(std::string_view base, std::string& out) const;
  Comparison compare_map(std::string_view base, std::string& bytes) const;

  const Blob* blob_;
  const MessageTable* table_;
  /// The blob's fields that the struct has, with offsets relative to the outermost struct.
  std::vector<FieldTable> fields_;
};

}  // namespace mayfly::detail
