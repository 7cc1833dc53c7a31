#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "access/typed_rows.h"
#include "peers/ties.h"
#include "protocol/journal.h"

namespace mayfly::detail {

struct AnchoredQuery {
  std::shared_ptr<const InterestQuery> query;
  /// The entity that its relative shapes follow, if any.
  std::uint64_t anchor = 0;
};

/// What decides a client's view, beside the access rules.
struct PeerInterest {
  std::vector<AnchoredQuery> queries;
  /// It sees only by its queries, even if it has none.
  bool is_filtered = false;
  /// An entity that is to be tied to it, and may bring queries, is being loaded.
  bool awaits_load = false;
};

/// Works out which queries apply to which peer.
class Interests {
 public:
  Interests(Journal& journal, const Ties& ties) : journal_(journal), ties_(ties), rows_(journal) {}

  /// Whether the world has no Interest component.
  [[nodiscard]] bool empty() const { return rows_.empty(); }

  /// Follows this tick's changes to Interest components and to their entities' writers and ties.
  void update();
  /// Beside those from components.
  void set(PeerId peer, std::vector<InterestQuery> queries, std::uint64_t anchor);
  /// For the queries from set(), when an entity gets another id.
  void move_anchors(std::uint64_t from, std::uint64_t to);
  /// The peer sees only by its queries from now on.
  void filter(PeerId peer);
  void load_started(PeerId peer);
  /// False if the peer has left.
  bool load_ended(PeerId peer);
  void forget(PeerId peer);

  /// The peers whose interest may have changed since the last call. Some may have left.
  [[nodiscard]] std::set<PeerId> take_changes() { return std::exchange(changed_, {}); }
  /// A peer that has a query, or is tied to an entity with Interest, stays filtered from then on.
  [[nodiscard]] PeerInterest interest_of(PeerId peer);
  /// Those from set().
  [[nodiscard]] std::vector<AnchoredQuery> given_to(PeerId peer) const;

 private:
  struct Source {
    std::uint64_t entity = 0;
    Interest interest;
    /// Each client with the index of a query that applies to it.
    std::set<std::pair<PeerId, std::size_t>> uses;
    std::vector<PeerId> tied_to;

    [[nodiscard]] std::vector<PeerId> peers() const;

    bool operator==(const Source&) const = default;
  };

  [[nodiscard]] std::shared_ptr<const Source> read(std::uint32_t slot) const;

  Journal& journal_;
  const Ties& ties_;
  TypedRows<Interest> rows_;
  /// By slot.
  std::map<std::uint32_t, std::shared_ptr<const Source>> sources_;
  std::set<std::pair<PeerId, std::uint32_t>> slots_by_peer_;
  std::map<PeerId, std::vector<AnchoredQuery>> set_by_server_;
  /// These never see everything again.
  std::set<PeerId> filtered_;
  std::multiset<PeerId> loading_;
  std::set<PeerId> changed_;
};

}  // namespace mayfly::detail
