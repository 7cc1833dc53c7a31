#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "protocol/tick_encoder.h"
#include "recorded_server.h"

namespace mayfly::detail {

/// Converts one tick of a server's capture to the Tick that one client would have been sent if no update had been
/// deferred. Rows keep the server's places, and changed rows are sent whole, not in packed blocks.
class ViewEncoder {
 public:
  /// `news` is the client's part of this tick. The client must still be connected after the tick.
  ViewEncoder(RecordedServer& server, const capture::ClientTick& news);

  /// A ChangeHandler for that tick.
  Result<> encode(const ChangeSet& changes);
  /// The result of encode().
  [[nodiscard]] const std::string& tick() const { return tick_; }

 private:
  using Pair = std::pair<std::uint64_t, std::uint32_t>;

  void add_table(const ChangeSet::TableDelta& delta);
  [[nodiscard]] Pair pair_of(RowRef row) const { return {replica_.info(row).entity, replica_.type(row).id}; }
  [[nodiscard]] bool had(RowRef row) const;
  [[nodiscard]] bool add_view_changes();
  [[nodiscard]] bool add_messages(wire::Tick& rest) const;

  RecordedServer& server_;
  Replica& replica_;
  const capture::ClientTick& client_tick_;
  bool was_synchronized_;
  TickEncoder encoder_;
  std::vector<RowRef> changed_;
  std::set<Pair> removed_rows_;
  std::string tick_;
};

/// Encodes a Tick that adds the client's whole view.
std::string encode_view(Replica& replica, const RecordedServer::Client& client);

}  // namespace mayfly::detail
