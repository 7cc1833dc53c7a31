#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <mayfly/schema/row.h>
#include "blob_binding.h"
#include "mayfly/core/result.h"
#include "mayfly/schema/reflect.h"
#include "mayfly/schema/update_details.h"
#include "model.h"
#include "quantiser.h"

namespace mayfly::detail {

/// Converts between a generated struct and a row. The row's layout is the server's, which may come from another,
/// compatible version of the schema: leaves that the struct lacks are left alone.
class Binding {
 public:
  /// `layout` must outlive the binding.
  Binding(const ComponentType& layout, const MessageTable& table);

  /// The number of direct members in the struct. A oneof counts as one.
  [[nodiscard]] std::size_t member_count() const;

  /// Replaces `change` with the leaves in which `value`, once quantised, differs from `base`. A blob that nests past
  /// the limit is left out and reported; the rest of `change` still holds.
  Result<> compare(const void* value, RowView base, RowChange& change) const;

  /// Copies these leaves into `value`, and sets `changed_members` to 1 for each member that they belong to.
  /// False means that a blob is malformed.
  [[nodiscard]] bool load(RowView row, Leaves leaves, void* value, std::uint64_t* changed_members) const;
  /// Overwrites all of `value`: what the row lacks gets its default.
  [[nodiscard]] bool load_all(RowView row, void* value) const;
  /// Rounds `value` to the precision that sending it would.
  void round(void* value) const;

  // Conversions of one column of up to 64 values.
  /// The column is at `cells[place * stride]`. Returns the member that it belongs to, or nothing if the struct lacks
  /// it.
  std::optional<std::uint32_t> load_column(std::uint32_t column, const std::int64_t* cells, std::size_t stride,
                                           std::span<const std::uint32_t> places, void* const* values) const;
  /// The struct must have the column.
  void read_column(std::uint32_t column, std::span<const void* const> values,
                   Quantiser::Batch<std::int64_t>& cells) const;

  /// Whether the row has leaves that the struct holds only as the unknown fields of a plain message.
  [[nodiscard]] bool has_carried_leaves() const { return !carried_columns_.empty() || !carried_blobs_.empty(); }
  /// Call it after load_column() if has_carried_leaves().
  void load_carried_leaves(RowView row, void* value) const;

  // For the details of an update.

  /// The bytes of each list among these leaves, for list_edits().
  [[nodiscard]] std::vector<std::string> encode_lists(Leaves leaves, const void* value) const;
  [[nodiscard]] ListEdits list_edits(Leaves leaves, std::span<const std::string> before, const void* value) const;
  /// A column's bit in ChangedFields, unless the struct lacks it.
  [[nodiscard]] std::optional<std::uint32_t> field_bit(std::uint32_t column) const;
  void mark_fields(Leaves leaves, std::uint64_t* changed_fields) const;

  /// True if one of these leaves is a map and a direct member. Its update needs the previous value.
  [[nodiscard]] bool touches_map(Leaves leaves) const;

 private:
  /// The per-column data that the hot loops need.
  struct ColumnBinding {
    enum class Kind : std::uint8_t { Missing, Bool, Signed32, Unsigned32, Bits64, QuantisedFloat, QuantisedDouble };

    ColumnBinding(const Column& column, const MessageTable& table);

    [[nodiscard]] std::int64_t read(const void* value) const;
    void write(std::int64_t column, void* value) const;
    /// Calls `loop` with a copy whose kind the compiler knows, so that the loop has no switch in it.
    template <class Loop>
    void specialise(Loop loop) const;

    Kind kind = Kind::Missing;
    std::uint32_t member = 0;
    std::size_t offset = 0;
    Quantiser quantiser;
  };

  [[nodiscard]] std::uint32_t bit_at(std::size_t offset) const;
  Result<> compare_blobs(const void* value, RowView base, RowChange& change) const;

  void compare_carried_leaves(const void* value, RowView base, RowChange& change) const;

  const ComponentType* layout_;
  const MessageTable* table_;
  std::size_t member_count_;
  /// Both are indexed like the row.
  std::vector<ColumnBinding> columns_;
  std::vector<BlobBinding> blobs_;
  /// The leaves that the struct has and the row lacks, with offsets from the start of the whole struct.
  std::vector<FieldTable> unshared_;
  std::vector<std::size_t> leaf_offsets_;
  std::vector<std::uint32_t> carried_columns_;
  std::vector<std::uint32_t> carried_blobs_;
};

}  // namespace mayfly::detail
