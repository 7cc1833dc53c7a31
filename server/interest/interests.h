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
  /// The entity that the query's relative shapes follow, or 0.
  std::uint64_t anchor = 0;
};

/// The inputs to a client's view, other than the access rules.
struct PeerInterest {
  std::vector<AnchoredQuery> queries;
  /// The client sees only what its queries match, even if it has no queries.
  bool is_filtered = false;
  /// An entity that will be tied to the client, and may have queries, is still being loaded.
  bool awaits_load = false;
};

/// Works out which queries apply to which peer.
class Interests {
 public:
  Interests(Journal& journal, const Ties& ties) : journal_(journal), ties_(ties), rows_(journal) {}

  /// Whether the world has no Interest component.
  [[nodiscard]] bool empty() const { return rows_.empty(); }

  /// Applies this tick's changes to Interest components, and to their entities' writers and ties.
  void update();
  /// Sets the queries that the server gives a peer directly, in addition to those from Interest components.
  void set(PeerId peer, std::vector<InterestQuery> queries, std::uint64_t anchor);
  /// Updates the queries from set() when their anchor entity's id changes.
  void move_anchors(std::uint64_t from, std::uint64_t to);
  /// From here on, the peer sees only what its queries match.
  void filter(PeerId peer);
  void load_started(PeerId peer);
  /// False if the peer has left.
  bool load_ended(PeerId peer);
  [[nodiscard]] std::size_t count_loads(PeerId peer) const { return loading_.count(peer); }
  void forget(PeerId peer);

  /// The peers whose interest may have changed since the last call. Some may have left.
  [[nodiscard]] std::set<PeerId> take_changes() { return std::exchange(changed_, {}); }
  /// Once a peer has a query, or is tied to an entity with Interest, it stays filtered for good.
  [[nodiscard]] PeerInterest interest_of(PeerId peer);
  /// The queries from set().
  [[nodiscard]] std::vector<AnchoredQuery> given_to(PeerId peer) const;

 private:
  struct Source {
    std::uint64_t entity = 0;
    Interest interest;
    /// Pairs of a client and the index of a query that applies to it.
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
  /// A peer stays in this set until it leaves, so losing its queries never reveals the whole world.
  std::set<PeerId> filtered_;
  std::multiset<PeerId> loading_;
  std::set<PeerId> changed_;
};

}  // namespace mayfly::detail
