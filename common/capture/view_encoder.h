#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "protocol/tick_encoder.h"
#include "recorded_server.h"

namespace mayfly::detail {

/// Watches one tick of a server's capture, and makes the Tick that one client would have had of it if nothing had been
/// put off. Rows keep the server's places, and changes are sent whole, off the chain.
class ViewEncoder final : public TickObserver {
 public:
  /// `news` is this tick's about the client, who is connected after it.
  ViewEncoder(RecordedServer& server, const capture::ClientTick& news);

  /// Once the tick has been applied.
  [[nodiscard]] const std::string& tick() const { return tick_; }

 private:
  using Pair = std::pair<std::uint64_t, std::uint32_t>;

  void entity_added(std::uint64_t entity) override;
  bool row_added(RowRef row) override;
  bool row_changed(RowRef row, Leaves leaves) override;
  void row_removed(RowRef row) override;
  bool before_removals() override;

  [[nodiscard]] Pair pair_of(RowRef row) const { return {replica_.info(row).entity, replica_.type(row).id}; }
  [[nodiscard]] bool had(RowRef row) const;
  [[nodiscard]] bool add_view_changes();
  [[nodiscard]] bool add_news(wire::Tick& rest) const;

  RecordedServer& server_;
  Replica& replica_;
  const capture::ClientTick& news_;
  bool was_synchronized_;
  TickEncoder encoder_;
  std::vector<RowRef> changed_;
  std::set<Pair> taken_away_;
  std::string tick_;
};

/// A Tick that adds all that a client has.
std::string encode_view(Replica& replica, const RecordedServer::Client& client);

}  // namespace mayfly::detail
