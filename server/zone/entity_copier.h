#pragma once

#include <cstdint>

#include "zone_context.h"

namespace mayfly::detail {

/// Converts between an entity of this server's world and the messages that describe it to others.
class EntityCopier {
 public:
  explicit EntityCopier(ZoneContext& context) : context_(context) {}

  void describe(std::uint32_t slot, zone::EntityState& state) const;

  /// An id cannot be used again in the tick that removed it.
  [[nodiscard]] bool must_wait(const zone::EntityState& state) const {
    return !context_.replica.slot_of(state.id()) && context_.journal.slot_of(state.id());
  }
  [[nodiscard]] bool fits_schema(const zone::EntityState& state) const;
  /// Creates or updates a read-only copy, and returns its slot.
  std::uint32_t write(const zone::EntityState& state, ServerId owner);
  /// Applies the changes to the copies that `owner` has sent.
  void write(const zone::RowChanges& changes, ServerId owner);
  /// Makes the entity a copy of that server's. This server's clients keep what they write.
  void set_owner(std::uint32_t slot, ServerId owner);

 private:
  struct FoundRow {
    /// In the RowChanges.
    int index = 0;
    std::uint32_t slot = 0;
    std::uint32_t place = 0;
  };

  void find_rows(const zone::RowChanges& changes, ServerId owner);
  void write_batch(const ComponentType& type, const zone::RowChanges& changes, std::span<const FoundRow> rows);
  void write_rows(const ComponentType& type, const zone::RowChanges& changes);
  void write_row(std::uint32_t slot, const zone::RowState& state);
  void write_ties(const zone::EntityState& state);
  /// Writes `change_`.
  void apply(RowRef row, Authors authors);

  ZoneContext& context_;
  // These are kept for their memory.
  RowChange change_;
  std::vector<FoundRow> found_;
  std::vector<Quantiser::Batch<std::int64_t>> batch_values_;
  std::vector<std::uint32_t> batch_columns_;
  std::vector<std::uint64_t> batch_masks_;
};

}  // namespace mayfly::detail
