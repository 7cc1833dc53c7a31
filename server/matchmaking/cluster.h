#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "inquiry.h"
#include "mayfly/core/time.h"

namespace mayfly::detail {

/// What a host last said of itself.
struct RemoteHost {
  struct Listing {
    RoomInfo info;
    std::string creator;
    /// False while the room is starting.
    bool is_open = false;
    TimePoint first_seen{};
  };

  std::string url;
  /// The types of which it would create a room. Empty if it is full or draining.
  std::set<std::string> creatable_types;
  bool is_draining = false;
  std::size_t load = 0;
  /// By name.
  std::map<std::string, Listing> rooms;
};

/// The other hosts, as the matchmaker sees them.
class Cluster {
 public:
  enum class State : std::uint8_t { Unreachable, Synchronizing, Ready };

  virtual ~Cluster() = default;

  [[nodiscard]] virtual State state() const = 0;
  /// By id. The matchmaker adds what it has just asked of a host, until that host's next update replaces it.
  [[nodiscard]] virtual std::map<std::uint64_t, RemoteHost>& hosts() = 0;
  /// `on_answer` is called later, with Unavailable if the host has gone meanwhile.
  virtual void forward(std::uint64_t host, const Inquiry& inquiry, OnAnswer on_answer) = 0;
};

}  // namespace mayfly::detail
