#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/wire.pb.h"
#include "member.h"
#include "reactive/replicator.h"

namespace mayfly::detail {

/// This tick's events, each encoded once, in the order in which they were accepted.
class EventLog {
 public:
  explicit EventLog(Replicator& own_world) : own_world_(own_world) {}

  /// Also posts the event to the server's own world.
  void add(PeerId sender, const wire::Emission& emission);
  /// The events for one client, as part of a Tick. The view is valid until the next call.
  std::string_view gather(const Member& client);
  void clear();

 private:
  /// An event that not every client gets.
  struct Restricted {
    std::size_t begin;
    std::size_t end;
    PeerId sender;
    bool echo;
    std::vector<std::string> audience;
  };

  [[nodiscard]] static bool reaches(const Restricted& event, const Member& client);

  Replicator& own_world_;
  wire::Tick envelope_;
  std::string encoded_;
  std::vector<Restricted> restricted_;
  std::string gathered_;
};

}  // namespace mayfly::detail
