#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include <spdlog/fwd.h>

#include "access_control.h"
#include "authority_table.h"
#include "worker_pools.h"

namespace mayfly::detail {

/// Assigns authority according to the Access rules and the game's explicit assignments.
class AuthorityBalancer {
 public:
  AuthorityBalancer(Journal& journal, const PeerTable& peers, const AccessControl& access_control,
                    AuthorityTable& authorities, spdlog::logger& logger)
      : journal_(journal),
        peer_table_(peers),
        access_control_(access_control),
        authorities_(authorities),
        logger_(logger),
        pools_(peers) {}

  /// An explicit assignment by the game. It overrides load balancing until the peer leaves or the row's write rule
  /// changes. Returns false if the rules forbid it. A peer that has left or is unavailable is not given authority.
  [[nodiscard]] bool assign(RowRef row, PeerId peer, TimePoint now);

  /// Reassigns authority for the entities touched since the last call.
  void review_touched(TimePoint now);
  /// Call when a peer joins, leaves, changes its attributes or becomes unavailable.
  void review_peer(PeerId peer, TimePoint now);
  /// Moves the next batch of entities to peers that have become eligible.
  void continue_rebalancing(TimePoint now);

  // For an entity that moves between servers.
  /// Whether the game has assigned the row, over its write rule.
  [[nodiscard]] bool is_chosen(RowRef row) const;
  /// Counts the row's present writer as the game's assignment.
  void restore_choice(RowRef row);
  void forget(std::uint32_t slot);

 private:
  /// An entity that has write rules.
  struct RuledEntity {
    std::shared_ptr<const Access> access;
    /// Rows with the same write rule go to the same peer. The empty key holds rows that are not in a pool yet.
    std::map<WorkerPools::Key, std::vector<RowRef>> groups;
    std::map<RowRef, PeerId> chosen;
  };

  struct Group {
    WorkerPools::Qualifications rules;
    std::vector<RowRef> rows;
  };

  void review(std::uint32_t slot, TimePoint now);
  [[nodiscard]] std::vector<Group> group_rows(std::uint32_t slot, const RuledEntity& ruled) const;
  void regroup(std::uint32_t slot, RuledEntity& ruled, TimePoint now);
  void drop_outdated_choices(RuledEntity& ruled, const Access* before) const;
  /// For rows that no client is eligible for: warns if the worker `peer` passes their write rule but not their read
  /// rule.
  void warn_if_unreadable(const std::vector<RowRef>& rows, const RoomPeer& peer);
  void enforce(RowRef row, TimePoint now);
  [[nodiscard]] bool can_hold(PeerId peer, RowRef row) const;

  Journal& journal_;
  const PeerTable& peer_table_;
  const AccessControl& access_control_;
  AuthorityTable& authorities_;
  spdlog::logger& logger_;
  WorkerPools pools_;
  std::set<std::uint32_t> tables_warned_of_;
  std::map<std::uint32_t, RuledEntity> ruled_;
  /// Entities waiting to move to a new owner, keyed by the peer whose arrival caused the move.
  std::map<PeerId, std::set<std::uint32_t>> to_move_;
  Journal::Stamp reviewed_ = 0;
};

}  // namespace mayfly::detail
