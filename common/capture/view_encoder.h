#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "protocol/tick_encoder.h"
#include "recorded_server.h"

namespace mayfly::detail {

/// Converts one tick of a server's capture to a Tick with the changes that one client was sent, on its stream or in
/// datagrams. Rows keep the server's places, and changed rows are sent whole, not in packed blocks.
class ViewEncoder {
 public:
  /// `news` is the client's part of this tick. The client must still be connected after the tick.
  ViewEncoder(RecordedServer& server, const capture::ClientTick& news);

  /// A ChangeHandler for that tick.
  Result<> encode(const ChangeSet& changes);
  /// The result of encode().
  [[nodiscard]] const std::string& tick() const { return tick_; }

 private:
  [[nodiscard]] bool read_row_states();
  void add_table(const ChangeSet::TableDelta& delta);
  [[nodiscard]] RowKey key_of(RowRef row) const { return {replica_.info(row).entity, replica_.type(row).id}; }
  [[nodiscard]] bool had(RowRef row) const;
  [[nodiscard]] bool is_held_back(RowRef row) const;
  /// Empty if this tick takes the row from the client.
  [[nodiscard]] std::optional<RowRef> find_remaining(std::uint64_t entity, std::uint32_t component) const;
  [[nodiscard]] bool add_view_changes();
  void add_updates();
  [[nodiscard]] bool add_timing();
  void add_writers_intervals();
  [[nodiscard]] bool add_messages(wire::Tick& rest) const;

  RecordedServer& server_;
  Replica& replica_;
  const capture::ClientTick& client_tick_;
  /// As it was before the tick. Null until encode() runs.
  const RecordedView* view_ = nullptr;
  bool was_synchronized_;
  TickEncoder encoder_;
  std::vector<RowRef> changed_;
  std::set<RowKey> removed_rows_;
  std::set<RowKey> shown_rows_;
  std::set<RowKey> newly_outdated_;
  std::set<RowKey> caught_up_;
  std::set<std::uint64_t> departed_;
  std::string tick_;
};

/// Encodes a Tick that adds the client's whole view, with the values that the client was last sent.
std::string encode_view(Replica& replica, const RecordedView& view);

}  // namespace mayfly::detail
