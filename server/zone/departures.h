#pragma once

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "border_receiver.h"
#include "border_sender.h"
#include "claims.h"
#include "client_directory.h"
#include "transfer_log.h"

namespace mayfly::detail {

/// Decides which of this server's entities go to another, and hands them over. A family goes as a whole.
class Departures {
 public:
  struct Parts {
    ZoneContext& context;
    LeasedStore& store;
    TransferLog& log;
    Claims& claims;
    const ClientDirectory& directory;
    Subscriptions& subscriptions;
    EntityCopier& copier;
    BorderSender& sender;
    BorderReceiver& receiver;
  };

  explicit Departures(const Parts& parts) : parts_(parts), context_(parts.context) {}

  /// Call it when cells have moved.
  void review_all();

  // The stages of a tick, in order.

  /// Starts, continues and cancels handovers. `moved` has the entities that may be in another server's cells now.
  void advance(const std::vector<std::uint32_t>& moved);
  /// Tells the servers that have copies of the handovers that end in this tick.
  void announce();
  /// Turns those entities into copies, and writes their Transfers. The store must have gathered their last values.
  void give_up();

  void send_committed(TransferLog::Outgoing& outgoing);
  [[nodiscard]] bool is_idle() const { return leaving_.empty() && parts_.log.is_idle(); }

 private:
  struct Departure {
    ServerId server;
    std::uint64_t started_at_tick;
    /// Requests that are being handled hold it up until then.
    TimePoint deadline;
    std::set<std::uint64_t> members{};
  };
  struct Tombstone {
    TimePoint until;
    std::uint64_t entity;
    std::uint64_t version;
  };
  enum class Step : std::uint8_t { Waiting, Ready, Cancelled };

  [[nodiscard]] std::optional<ServerId> claimant_of(std::uint32_t root) const;
  /// This server if the family belongs here, and 0 if it stays only for now.
  [[nodiscard]] ServerId destination_of(std::uint32_t root) const;
  [[nodiscard]] bool can_receive(ServerId server) const;
  void start_departures();
  Step advance(std::uint64_t root, Departure& departure);
  void keep(std::uint64_t entity);
  [[nodiscard]] std::uint64_t next_version(std::uint32_t slot) const;
  void describe(std::uint32_t slot, const Departure& departure, zone::Arrival& arrival);
  void make_copy(std::uint32_t slot, ServerId server);

  Parts parts_;
  ZoneContext& context_;
  /// The slots of entities that may belong on another server.
  std::set<std::uint32_t> candidates_;
  /// By the id of the family's root.
  std::map<std::uint64_t, Departure> leaving_;
  std::vector<Departure> ready_;
  std::map<ServerId, std::uint64_t> last_numbers_;
  std::deque<Tombstone> tombstones_;
};

}  // namespace mayfly::detail
