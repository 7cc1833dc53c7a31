#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/wire.pb.h"
#include "peers/room_peer.h"
#include "world/replicator.h"

namespace mayfly::detail {

/// This tick's events, each encoded once, in the order in which they were accepted.
class EventLog {
 public:
  struct Entry {
    std::size_t begin;
    std::size_t end;
    std::uint32_t slot;
    std::uint32_t component;
    PeerId sender;
    bool echo;
    std::vector<std::string> audience;
    /// It has come from another server.
    bool is_relayed;
  };

  /// What gather() picked for one client.
  struct Selection {
    /// All events were selected, and the other members are unused.
    bool is_all = true;
    std::vector<std::uint32_t> indexes;
    std::string encoded;
  };

  EventLog(const Journal& journal, Replicator& own_world) : journal_(journal), own_world_(own_world) {}

  /// Also posts the event to the server's own world, unless it is relayed.
  void add(PeerId sender, const wire::Emission& emission, bool is_relayed = false);
  /// The events for one client, as part of a Tick. `reveal` is empty for one that sees everything. The result is
  /// valid until `selection` is used again.
  std::string_view gather(const RoomPeer& client, const Reveal& reveal, Selection& selection) const;
  void clear();

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  /// All of the events, encoded as part of a Tick.
  [[nodiscard]] std::string_view encoded() const { return encoded_; }

 private:
  [[nodiscard]] static bool reaches(const Entry& event, const RoomPeer& client);

  const Journal& journal_;
  Replicator& own_world_;
  wire::Tick envelope_;
  std::string encoded_;
  std::vector<Entry> entries_;
  // Indexes into `entries_`, so that gather() can skip events addressed to other clients.
  std::vector<std::uint32_t> unaddressed_;
  std::multimap<std::string, std::uint32_t> by_attribute_;
  /// True if some event has an audience, or must not be echoed to its sender.
  bool has_restricted_ = false;
};

}  // namespace mayfly::detail
