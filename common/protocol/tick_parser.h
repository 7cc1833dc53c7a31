#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mayfly/core/result.h"
#include "mayfly/wire.pb.h"
#include "memory_budget.h"
#include "pending_requests.h"
#include "schema/model.h"
#include "schema/rounded_floats.h"

namespace mayfly::detail {

inline Error malformed_tick() { return {ErrorCode::Malformed, "the server sent a malformed tick"}; }

/// Parses each Tick into one reused message. Two bytes on the wire can decode to hundreds, so it estimates a large
/// tick's memory before parsing it.
class TickParser {
 public:
  /// With no `max_list_entries` nothing is counted.
  TickParser(const SchemaModel& model, const PendingRequests& requests, MemoryBudget& budget,
             std::optional<std::size_t> max_list_entries)
      : model_(model), requests_(requests), budget_(budget), max_list_entries_(max_list_entries) {}

  [[nodiscard]] wire::Tick& tick() { return tick_; }
  [[nodiscard]] const wire::Tick& tick() const { return tick_; }

  /// The tick counts towards the budget until finish().
  Result<> parse(std::string_view bytes);
  /// Skips the fields that hold entities' values and events, without looking inside them.
  Result<> parse_without_rows(std::string_view bytes);
  void finish() { budget_.release(std::exchange(reserved_bytes_, 0)); }

  /// Whether the message may be keeping too much memory. A reused message keeps the largest size that each of its parts
  /// has ever had, and a server could grow each part in turn.
  [[nodiscard]] bool is_bloated() const { return growth_ > budget_.limit() / 8; }
  void shrink();

 private:
  // These replace compact values with their ordinary form. False means that one is malformed or over the budget.
  [[nodiscard]] bool expand_values();
  [[nodiscard]] bool expand_blobs(const ComponentType& type, wire::Rows& rows);
  [[nodiscard]] bool expand(RoundingScope scope, std::string& value);
  void note_growth(std::size_t tick_bytes);

  const SchemaModel& model_;
  const PendingRequests& requests_;
  MemoryBudget& budget_;
  std::optional<std::size_t> max_list_entries_;
  wire::Tick tick_;
  /// The most that `tick_` can have grown by since shrink().
  std::size_t growth_ = 0;
  std::size_t reserved_bytes_ = 0;
};

}  // namespace mayfly::detail
